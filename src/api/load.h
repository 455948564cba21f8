#pragma once

#include "import/import.h"
#include "swath/model.h"

namespace swath {

// Gives what was imported the kind of engine that it needs.
Model make_model(import::Imported imported, const Options& options);

}  // namespace swath
