// The protocol buffer encoding, as views of a message's bytes.
//
// protozero trusts its caller to know how each field is encoded. A file may be damaged, so here
// every read checks that first, and every fault is an Error of kind kMalformed.
#pragma once

#include <cstdint>
#include <protozero/types.hpp>
#include <string>
#include <vector>

#include "import/storage.h"

namespace swath::import::onnx {

struct Field {
  std::uint32_t number = 0;
  protozero::pbf_wire_type encoding = protozero::pbf_wire_type::varint;
  Bytes payload;  // Without the key and the length.

  std::int64_t integer() const;
  float real() const;
  Bytes bytes() const;
  std::vector<Field> fields() const;

  // Every name enters through here, and leaves printable.
  std::string text() const;
  // For the user's own data, which no error quotes.
  std::string raw_text() const { return std::string(as_text(bytes())); }

  // A repeated field may come in any number of pieces, each one element or a packed run of them.
  void append_to(std::vector<std::int64_t>& list) const;
  void append_to(std::vector<float>& list) const;
};

// Reads no payload, so the size of the weights costs nothing.
std::vector<Field> fields_of(Bytes message);

}  // namespace swath::import::onnx
