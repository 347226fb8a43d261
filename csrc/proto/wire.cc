#include "proto/wire.h"

#include "base/error.h"

namespace tfcore::proto {
namespace {

constexpr uint64_t kMaxFieldNumber = (uint64_t{1} << 29) - 1;

template <typename... Args>
[[noreturn]] void FailMalformed(const Args&... cause) {
  Fail(Code::kDataLoss, "malformed protobuf: ", cause...);
}

std::string_view PayloadOfType(const Field& field, WireType type) {
  if (field.type != type) {
    FailMalformed("field ", field.number, " has wire type ", static_cast<int>(field.type),
                  " instead of ", static_cast<int>(type));
  }
  return field.payload;
}

}  // namespace

void CheckDepth(int depth) {
  if (depth > kMaxDepth) FailMalformed("messages nest more than ", kMaxDepth, " deep");
}

uint64_t TakeLongVarint(std::string_view& input) {
  uint64_t value = 0;
  for (size_t i = 0; i < 10; ++i) {
    if (i == input.size()) FailMalformed("the data ends inside a number");
    const auto byte = static_cast<uint8_t>(input[i]);
    value |= uint64_t{byte & 0x7fu} << (7 * i);
    if (byte < 0x80) {
      input.remove_prefix(i + 1);
      return value;
    }
  }
  FailMalformed("a number is longer than 10 bytes");
}

std::string_view TakeBytes(std::string_view& input, uint64_t count) {
  if (count > input.size()) {
    FailMalformed("a value needs ", count, " bytes, but the data ends after ", input.size());
  }
  const std::string_view taken(input.data(), count);
  input.remove_prefix(count);
  return taken;
}

uint64_t Field::as_uint() const {
  std::string_view rest = PayloadOfType(*this, WireType::kVarint);
  return TakeVarint(rest);
}

uint32_t Field::as_fixed32() const {
  std::string_view rest = PayloadOfType(*this, WireType::kFixed32);
  return TakeFixed<uint32_t>(rest);
}

std::string_view Field::as_bytes() const { return PayloadOfType(*this, WireType::kBytes); }

std::string_view Field::as_packed(WireType element) const {
  if (type != WireType::kBytes) return PayloadOfType(*this, element);
  const size_t width = element == WireType::kFixed64 ? 8 : element == WireType::kFixed32 ? 4 : 1;
  if (payload.size() % width != 0) FailMalformed("field ", number, " ends inside a number");
  return payload;
}

void Fields::Advance() {
  field_.number = 0;
  if (rest_.empty()) return;
  const char* start = rest_.data();
  const uint64_t tag = TakeVarint(rest_);
  if (tag >> 3 == 0 || tag >> 3 > kMaxFieldNumber) FailMalformed("a field has number ", tag >> 3);
  field_.type = static_cast<WireType>(tag & 7);
  switch (field_.type) {
    case WireType::kVarint: {
      const char* first = rest_.data();
      TakeVarint(rest_);
      field_.payload = {first, rest_.data()};
      break;
    }
    case WireType::kFixed64:
      field_.payload = TakeBytes(rest_, 8);
      break;
    case WireType::kFixed32:
      field_.payload = TakeBytes(rest_, 4);
      break;
    case WireType::kBytes:
      field_.payload = TakeBytes(rest_, TakeVarint(rest_));
      break;
    default:
      FailMalformed("field ", tag >> 3, " has the unknown wire type ", tag & 7);
  }
  field_.number = static_cast<uint32_t>(tag >> 3);
  field_.raw = {start, rest_.data()};
}

std::string_view FindBytes(std::string_view message, uint32_t number) {
  std::string_view found;
  for (const Field& field : Fields(message)) {
    if (field.number == number) found = field.as_bytes();
  }
  return found;
}

int64_t FindInt(std::string_view message, uint32_t number) {
  int64_t found = 0;
  for (const Field& field : Fields(message)) {
    if (field.number == number) found = field.as_int();
  }
  return found;
}

MapEntry::MapEntry(const Field& field) {
  for (const Field& part : Fields(field.as_bytes())) {
    if (part.number == 1) key = part.as_bytes();
    if (part.number == 2) value = part.as_bytes();
  }
}

void AppendVarint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

void Writer::Tag(uint32_t number, WireType type) {
  AppendVarint(bytes_, uint64_t{number} << 3 | static_cast<uint64_t>(type));
}

Writer& Writer::Int(uint32_t number, int64_t value) {
  Tag(number, WireType::kVarint);
  AppendVarint(bytes_, static_cast<uint64_t>(value));
  return *this;
}

Writer& Writer::IntIfSet(uint32_t number, int64_t value) {
  return value == 0 ? *this : Int(number, value);
}

Writer& Writer::Fixed32(uint32_t number, uint32_t value) {
  Tag(number, WireType::kFixed32);
  AppendFixed(bytes_, value);
  return *this;
}

Writer& Writer::Fixed64(uint32_t number, uint64_t value) {
  Tag(number, WireType::kFixed64);
  AppendFixed(bytes_, value);
  return *this;
}

Writer& Writer::Float(uint32_t number, float value) {
  return Fixed32(number, std::bit_cast<uint32_t>(value));
}

Writer& Writer::Bytes(uint32_t number, std::string_view value) {
  Tag(number, WireType::kBytes);
  AppendVarint(bytes_, value.size());
  return Raw(value);
}

Writer& Writer::BytesIfSet(uint32_t number, std::string_view value) {
  return value.empty() ? *this : Bytes(number, value);
}

Writer& Writer::Entry(uint32_t number, std::string_view key, std::string_view value) {
  return Bytes(number, Writer().Bytes(1, key).Bytes(2, value).bytes());
}

Writer& Writer::Raw(std::string_view fields) {
  bytes_ += fields;
  return *this;
}

}  // namespace tfcore::proto
