// The C interface, as a thin layer on the public C++ one.
#include <array>
#include <cstdio>

#include "base/errors.h"
#include "swath/stream.h"
#include "swath/swath.h"

// NOLINTBEGIN(readability-identifier-naming): the handles have C's names.
struct swath_tensors : std::vector<swath::Tensor> {};
struct swath_options : swath::Options {};
struct swath_model : swath::Model {};
struct swath_stream : swath::Stream {};
// NOLINTEND(readability-identifier-naming)

namespace swath {
namespace {

static_assert(SWATH_FLOAT32 == static_cast<int>(DType::kFloat32) &&
              SWATH_BOOL == static_cast<int>(DType::kBool) &&
              SWATH_PRECISION_MEDIUM == static_cast<int>(Precision::kMedium));

// Of a fixed size, so that reporting a lack of memory needs none.
thread_local std::array<char, 2048> last_error;

swath_status fail(swath_status status, const char* message) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

swath_status status_of(Error::Kind kind) {
  // clang-format off
  switch (kind) {
    case Error::Kind::kMalformed:   return SWATH_MALFORMED;
    case Error::Kind::kUnsupported: return SWATH_UNSUPPORTED;
    case Error::Kind::kBadArgument: return SWATH_BAD_ARGUMENT;
    case Error::Kind::kLimit:       return SWATH_LIMIT;
    default:                        return SWATH_SYSTEM;
  }
  // clang-format on
}

// Does the work unless one of `required` is null.
template <typename Work>
swath_status guard(std::initializer_list<const void*> required, const Work& work) noexcept try {
  if (std::ranges::contains(required, nullptr))
    return fail(SWATH_BAD_ARGUMENT, "a pointer that is required is null");
  work();
  return SWATH_OK;
} catch (const Error& error) {
  return fail(status_of(error.kind()), error.what());
} catch (const std::bad_alloc&) {
  return fail(SWATH_LIMIT, "out of memory");
} catch (const std::exception& error) {
  return fail(SWATH_SYSTEM, error.what());
}

template <typename T>
const T& item(const std::vector<T>& list, std::size_t index) {
  if (index >= list.size()) throw bad_argument("the index {} is not below {}", index, list.size());
  return list[index];
}

Tensor from_c(const swath_tensor& tensor) {
  if (tensor.dtype < 0 || tensor.dtype > SWATH_BOOL)
    throw bad_argument("{} is not an element type", tensor.dtype);
  if (tensor.rank < 0 || tensor.rank > SWATH_MAX_RANK)
    throw bad_argument("a rank is from 0 to {}, not {}", int{SWATH_MAX_RANK}, tensor.rank);
  const auto dtype = static_cast<DType>(tensor.dtype);
  Shape shape(tensor.shape, tensor.shape + tensor.rank);
  return tensor.data ? Tensor::borrow(dtype, std::move(shape), tensor.data)
                     : Tensor(dtype, std::move(shape));
}

swath_tensor to_c(DType dtype, const Shape& shape, const void* data) {
  if (shape.size() > SWATH_MAX_RANK) throw past_limit("the shape {} has too many axes", shape);
  swath_tensor result{.dtype = static_cast<std::int32_t>(dtype),
                      .rank = static_cast<std::int32_t>(shape.size()),
                      .data = const_cast<void*>(data)};
  std::ranges::copy(shape, result.shape);
  return result;
}

swath_port to_c(const TensorInfo& info) {
  Shape shape;
  for (const TensorInfo::Size& size : info.shape)
    shape.push_back(std::holds_alternative<int64_t>(size) ? std::get<int64_t>(size) : -1);
  const auto [scale, zero_point] = info.quantization.value_or(Scale{0, 0});
  return {info.name.c_str(), to_c(info.dtype, shape, nullptr), scale, zero_point};
}

Options or_default(const swath_options* options) { return options ? Options(*options) : Options(); }

}  // namespace
}  // namespace swath

using swath::guard;

const char* swath_last_error() { return swath::last_error.data(); }

swath_status swath_tensors_create(const swath_tensor* tensors, size_t count, swath_tensors** list) {
  return guard({list}, [&] {
    if (count > 0 && !tensors) throw swath::bad_argument("the tensors are null");
    swath_tensors made;
    for (const swath_tensor& each : std::span(tensors, count)) made.push_back(swath::from_c(each));
    *list = new swath_tensors(std::move(made));
  });
}

size_t swath_tensors_count(const swath_tensors* list) { return list ? list->size() : 0; }

swath_status swath_tensors_get(const swath_tensors* list, size_t index, swath_tensor* tensor) {
  return guard({list, tensor}, [&] {
    const swath::Tensor& found = swath::item(*list, index);
    *tensor = swath::to_c(found.dtype(), found.shape(), found.data());
  });
}

void swath_tensors_free(swath_tensors* list) { delete list; }

swath_status swath_options_create(swath_options** options) {
  return guard({options}, [&] { *options = new swath_options; });
}

swath_status swath_options_set_threads(swath_options* options, int32_t threads) {
  return guard({options}, [&] { options->threads = threads; });
}

swath_status swath_options_set_precision(swath_options* options, int32_t precision) {
  return guard({options}, [&] {
    if (precision < 0 || precision > SWATH_PRECISION_MEDIUM)
      throw swath::bad_argument("{} is not a precision", precision);
    options->precision = static_cast<swath::Precision>(precision);
  });
}

swath_status swath_options_set_memory_limit(swath_options* options, int64_t bytes) {
  return guard({options}, [&] { options->memory_limit = bytes; });
}

swath_status swath_options_add_output(swath_options* options, const char* name) {
  return guard({options, name}, [&] { options->outputs.emplace_back(name); });
}

void swath_options_free(swath_options* options) { delete options; }

swath_status swath_load(const char* path, const swath_options* options, swath_model** model) {
  return guard({path, model},
               [&] { *model = new swath_model{swath::load(path, swath::or_default(options))}; });
}

swath_status swath_load_bytes(const void* bytes, size_t size, const swath_options* options,
                              swath_model** model) {
  return guard({bytes, model}, [&] {
    const std::span content(static_cast<const std::byte*>(bytes), size);
    *model = new swath_model{swath::load(content, swath::or_default(options))};
  });
}

size_t swath_model_input_count(const swath_model* model) {
  return model ? model->inputs().size() : 0;
}

size_t swath_model_output_count(const swath_model* model) {
  return model ? model->outputs().size() : 0;
}

swath_status swath_model_input(const swath_model* model, size_t index, swath_port* port) {
  return guard({model, port}, [&] { *port = swath::to_c(swath::item(model->inputs(), index)); });
}

swath_status swath_model_output(const swath_model* model, size_t index, swath_port* port) {
  return guard({model, port}, [&] { *port = swath::to_c(swath::item(model->outputs(), index)); });
}

swath_status swath_model_run(const swath_model* model, const swath_tensors* inputs,
                             swath_tensors** outputs) {
  return guard({model, inputs, outputs},
               [&] { *outputs = new swath_tensors{model->run(*inputs)}; });
}

swath_status swath_model_run_into(const swath_model* model, const swath_tensors* inputs,
                                  swath_tensors* outputs) {
  return guard({model, inputs, outputs}, [&] { model->run(*inputs, *outputs); });
}

swath_status swath_model_reset(const swath_model* model) {
  return guard({model}, [&] { model->reset(); });
}

void swath_model_free(swath_model* model) { delete model; }

swath_status swath_stream_create(const swath_model* model, int32_t axis, swath_stream** stream) {
  return guard({model, stream}, [&] { *stream = new swath_stream{{*model, axis}}; });
}

swath_status swath_stream_create_with_state(const swath_model* model, const char* const* inputs,
                                            const char* const* outputs, size_t count,
                                            swath_stream** stream) {
  return guard({model, inputs, outputs, stream}, [&] {
    std::map<std::string, std::string> state;
    for (size_t i = 0; i < count; ++i) {
      if (!inputs[i] || !outputs[i]) throw swath::bad_argument("a name in pair {} is null", i);
      if (!state.emplace(inputs[i], outputs[i]).second)
        throw swath::bad_argument("input \"{}\" is carried twice", inputs[i]);
    }
    *stream = new swath_stream{{*model, state}};
  });
}

swath_status swath_stream_push(swath_stream* stream, const swath_tensors* chunks,
                               swath_tensors** outputs) {
  return guard({stream, chunks, outputs},
               [&] { *outputs = new swath_tensors{stream->push(*chunks)}; });
}

swath_status swath_stream_push_into(swath_stream* stream, const swath_tensors* chunks,
                                    swath_tensors* outputs, int64_t* lengths) {
  return guard({stream, chunks, outputs}, [&] {
    const std::span<const int64_t> written = stream->push(*chunks, *outputs);
    if (lengths) std::ranges::copy(written, lengths);
  });
}

swath_status swath_stream_flush(swath_stream* stream, swath_tensors** outputs) {
  return guard({stream, outputs}, [&] { *outputs = new swath_tensors{stream->flush()}; });
}

swath_status swath_stream_reset(swath_stream* stream) {
  return guard({stream}, [&] { stream->reset(); });
}

swath_status swath_stream_reach(const swath_stream* stream, int64_t* delay,
                                int64_t* receptive_field) {
  return guard({stream, delay, receptive_field}, [&] {
    *delay = stream->delay();
    *receptive_field = stream->receptive_field().value_or(-1);
  });
}

void swath_stream_free(swath_stream* stream) { delete stream; }
