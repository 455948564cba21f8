#include "import/onnx/wire.h"

#include <cstring>
#include <protozero/pbf_reader.hpp>

#include "base/errors.h"
#include "import/printable.h"

namespace swath::import::onnx {
namespace {

using Encoding = protozero::pbf_wire_type;

Error damaged(std::string_view cause) { return malformed("the ONNX file is damaged: {}", cause); }

template <typename Work>
void translating_errors(const Work& work) {
  try {
    work();
  } catch (const protozero::end_of_buffer_exception&) {
    throw malformed("the ONNX file is cut off: a field runs past the end of its data");
  } catch (const protozero::exception&) {
    throw damaged("it is not a valid protocol buffer");
  }
}

void expect_encoding(const Field& field, Encoding encoding) {
  if (field.encoding != encoding) throw damaged("a field has the wrong encoding");
}

void expect_piece_of(const Field& field, Encoding element) {
  if (field.encoding != Encoding::length_delimited) expect_encoding(field, element);
}

Bytes as_bytes(protozero::data_view view) {
  return std::as_bytes(std::span(view.data(), view.size()));
}

Bytes read_payload(protozero::pbf_reader& reader) {
  if (reader.wire_type() == Encoding::length_delimited) return as_bytes(reader.get_view());
  const Bytes rest = as_bytes(reader.data());
  reader.skip();
  return rest.first(rest.size() - reader.length());
}

}  // namespace

std::int64_t Field::integer() const {
  expect_encoding(*this, Encoding::varint);
  std::vector<std::int64_t> list;
  append_to(list);
  return list.front();
}

float Field::real() const {
  expect_encoding(*this, Encoding::fixed32);
  std::vector<float> list;
  append_to(list);
  return list.front();
}

Bytes Field::bytes() const {
  expect_encoding(*this, Encoding::length_delimited);
  return payload;
}

std::vector<Field> Field::fields() const { return fields_of(bytes()); }

std::string Field::text() const { return printable(as_text(bytes())); }

void Field::append_to(std::vector<std::int64_t>& list) const {
  expect_piece_of(*this, Encoding::varint);
  translating_errors([&] {
    const char* next = as_text(payload).data();
    const char* const end = next + payload.size();
    while (next != end) {
      list.push_back(static_cast<std::int64_t>(protozero::decode_varint(&next, end)));
    }
  });
}

void Field::append_to(std::vector<float>& list) const {
  expect_piece_of(*this, Encoding::fixed32);
  if (payload.size() % sizeof(float) != 0) throw damaged("a list ends inside a number");
  for (std::size_t offset = 0; offset < payload.size(); offset += sizeof(float)) {
    std::memcpy(&list.emplace_back(), &payload[offset], sizeof(float));
  }
}

std::vector<Field> fields_of(Bytes message) {
  std::vector<Field> fields;
  translating_errors([&] {
    protozero::pbf_reader reader(reinterpret_cast<const char*>(message.data()), message.size());
    while (reader.next()) {
      fields.push_back({reader.tag(), reader.wire_type(), read_payload(reader)});
    }
  });
  return fields;
}

}  // namespace swath::import::onnx
