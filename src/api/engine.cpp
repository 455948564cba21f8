#include "api/engine.h"

#include "base/errors.h"

namespace swath {

std::vector<TensorInfo::Size> describe(const ir::Dims& shape) {
  std::vector<TensorInfo::Size> sizes;
  for (const ir::Dim& size : shape) {
    sizes.push_back(size.is_number() ? TensorInfo::Size(size.number()) : size.to_string());
  }
  return sizes;
}

std::vector<TensorInfo> Model::Engine::describe(const ir::Graph& graph,
                                                std::span<const ir::Port> ports) {
  std::vector<TensorInfo> infos;
  for (const ir::Port& port : ports) {
    const ir::Type& type = graph[port.value].type;
    infos.push_back({port.name, type.dtype, swath::describe(type.shape)});
  }
  return infos;
}

void Model::Engine::check_output(std::size_t index, const Tensor& given, DType dtype,
                                 const Shape& shape) const {
  if (given.dtype() == dtype && given.shape() == shape) return;
  throw bad_argument("output \"{}\" must be {}, but is {}", ports_.outputs[index].name,
                     ir::type_of(dtype, shape).to_string(), ir::type_of(given).to_string());
}

void Model::Engine::add_scales(const std::map<std::string, Scale>& scales) {
  for (std::vector<TensorInfo>* const infos : {&ports_.inputs, &ports_.outputs}) {
    for (TensorInfo& info : *infos) {
      if (scales.contains(info.name)) info.quantization = scales.at(info.name);
    }
  }
}

}  // namespace swath
