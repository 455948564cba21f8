#include "api/graph_engine.h"
#include "api/options.h"
#include "api/script_engine.h"
#include "api/stateful_engine.h"
#include "base/errors.h"

namespace swath {
namespace {

Model make_model(import::Imported imported, const lower::Target& target, int threads) {
  auto pool = std::make_shared<platform::ThreadPool>(threads);
  if (imported.script) {
    return Model(std::make_shared<ScriptEngine>(std::move(imported), target, std::move(pool)));
  }
  auto engine = std::make_shared<GraphEngine>(imported.graph, target, std::move(pool),
                                              std::move(imported.unused_inputs));
  engine->add_scales(imported.scales);
  if (imported.state.empty()) return Model(std::move(engine));
  std::vector<CarriedState::Link> links;
  for (const Tensor& initial : imported.state) {
    const std::size_t from_end = imported.state.size() - links.size();
    links.push_back({engine->ports().inputs.size() - from_end,
                     engine->ports().outputs.size() - from_end, initial});
  }
  return Model(std::make_shared<StatefulEngine>(CarriedState(std::move(engine), std::move(links))));
}

}  // namespace

Model load(const std::filesystem::path& path, const Options& options) {
  const lower::Target target = target_for(options);
  const int threads = thread_count(options);
  return with_context(
      [&] { return path.string(); },
      [&] { return make_model(import::from_file(path, options.outputs), target, threads); });
}

Model load(std::span<const std::byte> bytes, const Options& options) {
  const lower::Target target = target_for(options);
  const int threads = thread_count(options);
  return make_model(import::from_bytes(bytes, options.outputs), target, threads);
}

}  // namespace swath
