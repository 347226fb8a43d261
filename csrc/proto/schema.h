// The messages that we know, from the table in schema_table.cc. It drives the text format, Python's
// message classes and the decoder into Python values. Hot paths read the wire format directly.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "proto/wire.h"

namespace tfcore::proto {

// The values are those of FieldDescriptorProto.Type.
enum class FieldType : uint8_t {
  kDouble = 1,
  kFloat = 2,
  kInt64 = 3,
  kUInt64 = 4,
  kInt32 = 5,
  kFixed64 = 6,
  kFixed32 = 7,
  kBool = 8,
  kString = 9,
  kMessage = 11,
  kBytes = 12,
  kUInt32 = 13,
  kEnum = 14,
  kSInt64 = 18,
};
WireType WireTypeOf(FieldType type);

struct TypeSchema;

// A message's field, or an enum's value, which has only a name and a number.
struct Member {
  std::string_view name;
  int32_t number = 0;
  FieldType type = FieldType::kInt32;
  const TypeSchema* target = nullptr;  // for kMessage and kEnum
  bool is_repeated = false;            // maps too
  std::string_view oneof;
};

// A message or an enum.
struct TypeSchema {
  // Null if absent.
  const Member* Find(std::string_view member_name) const;
  const Member* Find(uint32_t number) const;

  std::string name;  // "OpDef.ArgDef": the package is left out if it is "tensorflow"
  bool is_enum = false;
  bool is_map_entry = false;  // its members are the key and the value
  std::vector<Member> members;
};

const std::vector<TypeSchema>& AllSchemas();
const TypeSchema* FindMessage(std::string_view name);
const TypeSchema& GetMessage(std::string_view name);  // throws kNotFound

// Serialized FileDescriptorProtos for the whole table, each after those that it imports.
std::vector<std::string> ExportDescriptors();

extern const char kSchemaTable[];

}  // namespace tfcore::proto
