// The protobuf wire format. Reading copies nothing, and throws kDataLoss on malformed bytes:
//
//   for (const proto::Field& field : proto::Fields(bytes)) {
//     if (field.number == 1) name = field.as_bytes();
//   }
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace tfcore::proto {

static_assert(std::endian::native == std::endian::little, "files are read as little-endian");

// How deep messages may nest, in the wire format and in text.
inline constexpr int kMaxDepth = 100;
// Throws kDataLoss past that limit.
void CheckDepth(int depth);

enum class WireType : uint8_t { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };

// These consume a value from the front of `input`.
uint64_t TakeLongVarint(std::string_view& input);
inline uint64_t TakeVarint(std::string_view& input) {
  if (input.empty() || (input[0] & 0x80) != 0) return TakeLongVarint(input);
  const auto value = static_cast<uint8_t>(input[0]);
  input.remove_prefix(1);
  return value;
}
std::string_view TakeBytes(std::string_view& input, uint64_t count);
template <typename T>
T TakeFixed(std::string_view& input) {
  T value;
  std::memcpy(&value, TakeBytes(input, sizeof(T)).data(), sizeof(T));
  return value;
}

// One occurrence of a field. The readers throw if it has another wire type.
struct Field {
  uint64_t as_uint() const;
  int64_t as_int() const { return static_cast<int64_t>(as_uint()); }
  bool as_bool() const { return as_uint() != 0; }
  uint32_t as_fixed32() const;
  float as_float() const { return std::bit_cast<float>(as_fixed32()); }
  std::string_view as_bytes() const;  // a string or a message

  // The values of a repeated numeric field, packed or not, as they would be packed: a run of
  // varints for TakeVarint, or a whole number of fixed-size values.
  std::string_view as_packed(WireType element) const;

  uint32_t number = 0;
  WireType type = WireType::kVarint;
  std::string_view payload;  // what follows the tag and the length
  std::string_view raw;      // the whole occurrence
};

// The fields of a message, in the order stored. It can be iterated once.
class Fields {
 public:
  explicit Fields(std::string_view message) : rest_(message) {}

  struct End {};
  struct Iterator {
    const Field& operator*() const { return fields->field_; }
    void operator++() const { fields->Advance(); }
    bool operator!=(End) const { return fields->field_.number != 0; }
    Fields* fields;
  };
  Iterator begin() {
    Advance();
    return {this};
  }
  static End end() { return {}; }

 private:
  void Advance();

  std::string_view rest_;
  Field field_;
};

// The last occurrence of a string or message field; empty if there is none.
std::string_view FindBytes(std::string_view message, uint32_t number);
// The last occurrence of an integer field; 0 if there is none.
int64_t FindInt(std::string_view message, uint32_t number);

// One entry of a map from strings to strings or messages.
struct MapEntry {
  explicit MapEntry(const Field& field);

  std::string_view key;
  std::string_view value;
};

void AppendVarint(std::string& out, uint64_t value);
template <typename T>
void AppendFixed(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

// Builds a message. The methods named `...IfSet` leave out zero and the empty string.
class Writer {
 public:
  Writer& Int(uint32_t number, int64_t value);  // also bools and enums
  Writer& IntIfSet(uint32_t number, int64_t value);
  Writer& Fixed32(uint32_t number, uint32_t value);
  Writer& Fixed64(uint32_t number, uint64_t value);
  Writer& Float(uint32_t number, float value);
  Writer& Bytes(uint32_t number, std::string_view value);  // also messages and packed values
  Writer& BytesIfSet(uint32_t number, std::string_view value);
  Writer& Entry(uint32_t number, std::string_view key, std::string_view value);
  Writer& Raw(std::string_view fields);

  const std::string& bytes() const { return bytes_; }
  std::string Take() { return std::move(bytes_); }

 private:
  void Tag(uint32_t number, WireType type);

  std::string bytes_;
};

}  // namespace tfcore::proto
