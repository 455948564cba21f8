#include "json.h"

namespace swath::cli {

std::string to_text(const Json& value) {
  return value.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

}  // namespace swath::cli
