// What a user's options mean on this machine.
#pragma once

#include "lower/target.h"
#include "swath/model.h"

namespace swath {

int thread_count(const Options& options);
lower::Target target_for(const Options& options);

}  // namespace swath
