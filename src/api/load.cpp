#include "api/load.h"

#include "api/graph_engine.h"
#include "api/options.h"
#include "api/script_engine.h"
#include "api/stateful_engine.h"
#include "base/errors.h"

namespace swath {
namespace {

std::shared_ptr<Model::Engine> make_engine(import::Imported imported, const Options& options) {
  const lower::Target target = target_for(options);
  auto pool = std::make_shared<platform::ThreadPool>(thread_count(options));
  if (imported.script)
    return std::make_shared<ScriptEngine>(std::move(imported), target, std::move(pool));
  auto engine = std::make_shared<GraphEngine>(imported.graph, target, std::move(pool),
                                              std::move(imported.unused_inputs));
  engine->add_scales(imported.scales);
  if (imported.state.empty()) return engine;
  std::vector<CarriedState::Link> links;
  for (const Tensor& initial : imported.state) {
    const std::size_t from_end = imported.state.size() - links.size();
    links.push_back({engine->ports().inputs.size() - from_end,
                     engine->ports().outputs.size() - from_end, initial});
  }
  return std::make_shared<StatefulEngine>(CarriedState(std::move(engine), std::move(links)));
}

}  // namespace

Model make_model(import::Imported imported, const Options& options) {
  Metadata metadata = std::move(imported.metadata);
  std::shared_ptr<Model::Engine> engine = make_engine(std::move(imported), options);
  engine->set_metadata(std::move(metadata));
  return Model(std::move(engine));
}

Model load(const std::filesystem::path& path, const Options& options) {
  return with_context(
      [&] { return path.string(); },
      [&] { return make_model(import::from_file(path, options.outputs), options); });
}

Model load(std::span<const std::byte> bytes, const Options& options) {
  return make_model(import::from_bytes(bytes, options.outputs), options);
}

}  // namespace swath
