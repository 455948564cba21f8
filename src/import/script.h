// A model that no one graph can express, because its control flow or shapes depend on its data.
//
// It runs as a series of ordinary graphs, each of which is imported when a run first reaches it.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "ir/graph.h"
#include "swath/model.h"

namespace swath::import {

class Script {
 public:
  // How the graphs are compiled and run.
  struct Host {
    std::function<Model(const ir::Graph&)> compile;
    std::function<std::vector<Tensor>(const Model&, std::span<const Tensor>)> run;
  };

  virtual ~Script() = default;

  // As the file declares them.
  virtual std::vector<TensorInfo> outputs() const = 0;

  // Every node of the file, each before those of the graphs inside it.
  virtual std::vector<ir::Origin> layers() const = 0;

  // Any number of threads may call this, each with inputs that have been checked. An output may
  // share its elements with an input or a constant.
  virtual std::vector<Tensor> run(std::span<const Tensor> inputs, const Host& host) = 0;
};

}  // namespace swath::import
