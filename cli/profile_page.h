#pragma once

#include <string>

#include "swath/profile.h"

namespace swath::cli {

// One HTML page with no script, which loads nothing: a roofline plot, and the time of each stage.
std::string profile_page(const Profile& profile, const std::string& title);

}  // namespace swath::cli
