// Names in a file are arbitrary bytes, yet they end up on terminals and in Python strings.
#pragma once

#include <string>
#include <string_view>

namespace swath::import {

// `text` with each byte of a control character or of invalid UTF-8 written like \x1b.
std::string printable(std::string_view text);

}  // namespace swath::import
