// Measures the roofs that a profile sets its stages against. Planning never does.

#pragma once

#include "kernels/kernels.h"
#include "platform/thread_pool.h"

namespace swath {

// Of whole vectors, on one core.
double measure_multiply_adds_per_second(const kernels::Kernels& kernels);

// In bytes read and written each second, by all of a pool's threads.
struct Bandwidths {
  double cache = 0;
  double memory = 0;
};

// This takes a tenth of a second, and so is done once for each number of threads.
const Bandwidths& measure_bandwidths(platform::ThreadPool& pool);

}  // namespace swath
