// swath inspect: what a model takes and gives, what it is made of, and what it costs.
#include "swath/inspect.h"

#include <algorithm>

#include "commands.h"
#include "errors.h"
#include "json.h"
#include "swath/stream.h"
#include "text.h"

namespace swath::cli {
namespace {

using Layer = Inspection::Layer;

// Whether the model streams along one axis of its inputs.
struct Streaming {
  int axis = 0;
  std::optional<std::string> obstacle;
  int64_t delay = 0;
};

struct Report {
  const Model& model;
  Inspection inspection;
  std::vector<Streaming> streaming;
  std::optional<std::string> doubt;  // Why the sizes are unknown.
};

// A batch is no use to stream along, and nor are a few channels.
std::vector<Streaming> follow_axes(const Model& model) {
  constexpr int64_t kMostColours = 4;
  std::vector<Streaming> streaming;
  const auto shape = model.inputs().empty() ? TensorInfo().shape : model.inputs()[0].shape;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    const auto* const size = std::get_if<int64_t>(&shape[axis]);
    if (size && *size <= kMostColours) continue;
    try {
      const Stream stream(model, axis);
      const bool is_batch = axis == 0 && shape.size() > 1 && stream.receptive_field() == 1;
      if (!is_batch) streaming.push_back({axis, {}, stream.delay()});
    } catch (const Error& error) {
      if (axis > 0 || shape.size() == 1) streaming.push_back({axis, error.what()});
    }
  }
  return streaming;
}

// Sizes that nobody gave are only a guess, which a model may refuse.
Report make_report(const InspectCommand& command, const Model& model) {
  Report report{model, {}, follow_axes(model)};
  InspectOptions options{.engine = command.job.options, .optimized = command.optimized};
  try {
    options.inputs = make_inputs(model, command.job.inputs, IfMissing::kUseNoise).tensors;
    report.inspection = inspect(command.job.model, options);
  } catch (const Error& error) {
    if (!command.job.inputs.files.empty() || !command.job.inputs.shapes.empty()) throw;
    report.doubt = error.what();
    options.inputs.reset();
    report.inspection = inspect(command.job.model, options);
  }
  return report;
}

std::string padding_name(Padding padding) {
  return padding == Padding::kSameUpper ? "same" : "same_lower";
}

Json to_json(const TensorInfo& info) {
  Json shape = Json::array();
  for (const TensorInfo::Size& size : info.shape)
    std::visit([&](const auto& each) { shape.push_back(each); }, size);
  Json object = {{"name", info.name}, {"dtype", name_of(info.dtype)}, {"shape", shape}};
  if (const auto& by = info.quantization)
    object.update({{"scale", by->scale}, {"zero_point", by->zero_point}});
  return object;
}

Json to_json(const Layer& layer) {
  Json object = layer.output ? to_json(*layer.output) : Json();
  object.update({{"name", layer.name},
                 {"type", layer.type},
                 {"parameters", layer.parameters},
                 {"multiply_adds", or_null(layer.multiply_adds)}});
  if (const auto& window = layer.window) {
    const bool is_explicit = window->padding == Padding::kExplicit;
    object.update(
        {{"kernel", window->kernel},
         {"strides", window->strides},
         {"dilations", window->dilations},
         {"padding", is_explicit ? Json(window->pads) : Json(padding_name(window->padding))},
         {"groups", window->groups}});
  }
  if (!layer.fused.empty()) object["fused"] = layer.fused;
  return object;
}

Json to_json(const Streaming& along) {
  if (along.obstacle)
    return {{"axis", along.axis}, {"streams", false}, {"reason", *along.obstacle}};
  return {{"axis", along.axis}, {"streams", true}, {"delay", along.delay}};
}

Json to_json(const Inspection::ReceptiveField& field) {
  return {{"axis", field.axis}, {"size", field.size}, {"ends_early", field.ends_early}};
}

Json to_json(const Report& report) {
  const auto list = [](const auto& items) {
    Json array = Json::array();
    for (const auto& item : items) array.push_back(to_json(item));
    return array;
  };
  const Inspection& found = report.inspection;
  return {{"inputs", list(report.model.inputs())},
          {"outputs", list(report.model.outputs())},
          {"layers", list(found.layers)},
          {"parameters", or_null(found.parameters)},
          {"multiply_adds", or_null(found.multiply_adds)},
          {"weight_bytes", or_null(found.weight_bytes)},
          {"working_bytes", or_null(found.working_bytes)},
          {"receptive_fields", list(found.receptive_fields)},
          {"streaming", list(report.streaming)}};
}

std::string details_of(const Layer& layer) {
  std::vector<std::string> parts;
  if (const auto& window = layer.window) {
    std::vector<std::string> pads;
    for (const auto& [begin, end] : window->pads)
      pads.push_back(begin == end ? fmt::to_string(begin) : fmt::format("{}+{}", begin, end));
    if (window->padding != Padding::kExplicit) pads = {padding_name(window->padding)};
    parts.push_back(fmt::format("kernel {}, strides {}, dilations {}, padding {}, groups {}",
                                format_shape(window->kernel), format_shape(window->strides),
                                format_shape(window->dilations), fmt::join(pads, "x"),
                                window->groups));
  }
  if (!layer.fused.empty()) parts.push_back(fmt::format("then {}", fmt::join(layer.fused, ", ")));
  return fmt::to_string(fmt::join(parts, "; "));
}

// Such as 25,557,032.
std::string with_commas(std::optional<int64_t> count) {
  std::string text = count ? fmt::to_string(*count) : "unknown";
  for (auto place = std::ssize(text) - 3; count && place > 0; place -= 3) text.insert(place, ",");
  return text;
}

void print_ports(std::string_view kind, const std::vector<TensorInfo>& infos) {
  for (const TensorInfo& info : infos) {
    fmt::print("{} {}: {} {}", kind, printable(info.name), name_of(info.dtype),
               printable(format_shape(info.shape)));
    if (const auto& by = info.quantization)
      fmt::print(", scale {}, zero point {}", by->scale, by->zero_point);
    fmt::print("\n");
  }
}

void print_layers(const std::vector<Layer>& layers) {
  const auto unless_zero = [](int64_t count) { return count == 0 ? "" : with_commas(count); };
  std::vector<Row> rows;
  for (const Layer& layer : layers) {
    rows.push_back({abridged(layer.name), layer.type,
                    layer.output ? format_shape(layer.output->shape) : "",
                    unless_zero(layer.parameters), unless_zero(layer.multiply_adds.value_or(0)),
                    details_of(layer)});
  }
  print_table({{"layer", Align::kLeft},
               {"operator", Align::kLeft},
               {"output", Align::kLeft},
               {"parameters"},
               {"multiply-adds"},
               {"", Align::kLeft}},
              rows);
}

// The long list comes first, so that the totals stay on the screen.
void print_text(const Report& report) {
  const Inspection& found = report.inspection;
  print_layers(found.layers);
  fmt::print("\n");
  print_ports("Input", report.model.inputs());
  print_ports("Output", report.model.outputs());
  fmt::print("Parameters: {}\n", with_commas(found.parameters));
  fmt::print("Multiply-adds: {}\n", with_commas(found.multiply_adds));
  fmt::print("Bytes of weights: {}\n", with_commas(found.weight_bytes));
  fmt::print("Bytes of working memory: {}\n", with_commas(found.working_bytes));
  for (const auto& [axis, size, ends_early] : found.receptive_fields) {
    fmt::print("Receptive field along axis {}: {}{}\n", axis, size,
               ends_early ? ", up to a layer that mixes all of it" : "");
  }
  for (const auto& [axis, obstacle, delay] : report.streaming) {
    if (obstacle) {
      fmt::print("Along axis {} it does not stream: {}\n", axis, printable(*obstacle));
    } else {
      fmt::print("Along axis {} it streams, with a delay of {}\n", axis, delay);
    }
  }
  if (report.doubt)
    fmt::print("For the rest, give inputs or --shape: {}\n", printable(*report.doubt));
}

}  // namespace

void execute(const InspectCommand& command) {
  const Model model = load(command.job.model, command.job.options);
  const Report report = make_report(command, model);
  if (command.json) return fmt::print("{}", to_text(to_json(report)));
  print_text(report);
}

}  // namespace swath::cli
