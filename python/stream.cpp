// swath.Stream, which Model.stream makes.
#include "stream.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <mutex>

#include "calls.h"
#include "swath/stream.h"

namespace swath::python {
namespace {

namespace nb = nanobind;
using nb::literals::operator""_a;

// The GIL is released during a push, so threads that share a stream take turns here.
struct SharedStream {
  explicit SharedStream(Stream made) : stream(std::move(made)) {}

  template <typename Call>
  auto locked(const Call& call) {
    const nb::gil_scoped_release unlocked;
    const std::scoped_lock lock(mutex);
    return call();
  }

  Stream stream;
  std::mutex mutex;
};

std::unique_ptr<SharedStream> make_stream(
    const Model& model, std::optional<int> axis,
    const std::optional<std::map<std::string, std::string>>& state) {
  if (axis.has_value() == state.has_value())
    throw Error(Error::Kind::kBadArgument, "give either axis or state");
  const nb::gil_scoped_release unlocked;
  return std::make_unique<SharedStream>(axis ? Stream(model, *axis) : Stream(model, *state));
}

nb::dict push(SharedStream& self, nb::handle chunks) {
  return with_tensors(chunks, self.stream.inputs(), [&](const auto& tensors) {
    return to_dict(self.stream.outputs(), self.locked([&] { return self.stream.push(tensors); }));
  });
}

}  // namespace

void bind_stream(nb::module_& module, nb::class_<Model>& model) {
  nb::class_<SharedStream> type(module, "Stream",
                                "Runs a model on a signal that arrives in chunks.");
  type.attr("__module__") = "swath";
  type.def("__repr__", [](const SharedStream& self) {
    return nb::str("Stream(inputs={}, outputs={})")
        .format(nb::cast(self.stream.inputs(), nb::rv_policy::copy),
                nb::cast(self.stream.outputs(), nb::rv_policy::copy));
  });
  type.def("push", push, "chunks"_a.none(),
           R"(Takes the next chunk of each input, as `Model.run` does, of any one length.

Returns:
    A dict of every output: the part that has become final, which may have no frames.)");
  type.def(
      "flush",
      [](SharedStream& self) {
        return to_dict(self.stream.outputs(), self.locked([&] { return self.stream.flush(); }));
      },
      "Ends the signal, and returns the rest of each output.");
  type.def(
      "reset", [](SharedStream& self) { self.locked([&] { self.stream.reset(); }); },
      "Starts another signal.");
  type.def_prop_ro(
      "delay", [](const SharedStream& self) { return self.stream.delay(); },
      "How many input frames past its own place an output frame waits for.");
  type.def_prop_ro(
      "receptive_field", [](const SharedStream& self) { return self.stream.receptive_field(); },
      "How many input frames one output frame depends on. None if it is all that came before.");
  type.def_prop_ro(
      "time_axes",
      [](const SharedStream& self) {
        nb::dict axes;
        for (std::size_t i = 0; const TensorInfo& output : self.stream.outputs())
          axes[to_python_name(output.name)] = self.stream.time_axis(i++);
        return axes;
      },
      "Where time runs in each output.");

  model.def("stream", make_stream, "axis"_a = nb::none(), nb::kw_only(), "state"_a = nb::none(),
            R"(Makes a Stream, whose pushes and flush together equal one run on the whole signal.

Args:
    axis: Along which time runs in every input.
    state: Instead, for a model that was streamed by hand, a dict from each input that carries
        state to the output that gives it. Each push is then one run.

Raises:
    Error: The model cannot stream. The message names the node and the reason.)");
}

}  // namespace swath::python
