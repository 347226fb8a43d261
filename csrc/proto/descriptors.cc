// The schema table in the form that protobuf's own libraries take (descriptor.proto).
#include "base/str.h"
#include "proto/schema.h"

namespace tfcore::proto {
namespace {

constexpr uint32_t kName = 1;  // in every kind of descriptor
enum FileField : uint8_t { kPackage = 2, kImports = 3, kMessages = 4, kEnums = 5, kSyntax = 12 };
enum MessageField : uint8_t {
  kFields = 2,
  kNestedMessages = 3,
  kNestedEnums = 4,
  kOptions = 7,
  kOneofs = 8,
};
enum FieldField : uint8_t { kNumber = 3, kLabel = 4, kType = 5, kTypeName = 6, kOneofIndex = 9 };
enum Label : uint8_t { kOptional = 1, kRepeated = 3 };
constexpr uint32_t kMapEntryOption = 7;
constexpr uint32_t kEnumValues = 2;
constexpr uint32_t kEnumValueNumber = 2;

constexpr std::string_view kGooglePackage = "google.protobuf";

std::string Describe(const TypeSchema& type, std::string_view name);

// Adds the types directly inside a scope, which is empty or ends with a dot.
void AddTypes(const std::string& scope, uint32_t messages, uint32_t enums, Writer& writer) {
  for (const TypeSchema& type : AllSchemas()) {
    if (!type.name.starts_with(scope)) continue;
    const std::string_view name = std::string_view(type.name).substr(scope.size());
    if (name.find('.') != name.npos) continue;
    writer.Bytes(type.is_enum ? enums : messages, Describe(type, name));
  }
}

std::string DescribeField(const Member& field, std::vector<std::string_view>& oneofs) {
  Writer writer;
  writer.Bytes(kName, field.name)
      .Int(kNumber, field.number)
      .Int(kLabel, field.is_repeated ? kRepeated : kOptional)
      .Int(kType, static_cast<int>(field.type));
  if (field.target) {
    const std::string& name = field.target->name;
    writer.Bytes(kTypeName, StrCat(name.starts_with(kGooglePackage) ? "." : ".tensorflow.", name));
  }
  if (!field.oneof.empty()) {
    if (oneofs.empty() || oneofs.back() != field.oneof) oneofs.push_back(field.oneof);
    writer.Int(kOneofIndex, static_cast<int64_t>(oneofs.size()) - 1);
  }
  return writer.Take();
}

std::string Describe(const TypeSchema& type, std::string_view name) {
  Writer writer;
  writer.Bytes(kName, name);
  if (type.is_enum) {
    for (const Member& value : type.members) {
      writer.Bytes(kEnumValues,
                   Writer().Bytes(kName, value.name).Int(kEnumValueNumber, value.number).bytes());
    }
    return writer.Take();
  }
  std::vector<std::string_view> oneofs;
  for (const Member& field : type.members) writer.Bytes(kFields, DescribeField(field, oneofs));
  AddTypes(type.name + ".", kNestedMessages, kNestedEnums, writer);
  if (type.is_map_entry) writer.Bytes(kOptions, Writer().Int(kMapEntryOption, 1).bytes());
  for (std::string_view oneof : oneofs) writer.Bytes(kOneofs, Writer().Bytes(kName, oneof).bytes());
  return writer.Take();
}

}  // namespace

std::vector<std::string> ExportDescriptors() {
  constexpr std::string_view kGoogleFile = "tfcore/google.proto";
  Writer google;
  google.Bytes(kName, kGoogleFile).Bytes(kPackage, kGooglePackage).Bytes(kSyntax, "proto3");
  AddTypes(StrCat(kGooglePackage, "."), kMessages, kEnums, google);
  Writer ours;
  ours.Bytes(kName, "tfcore/tensorflow.proto").Bytes(kPackage, "tensorflow");
  ours.Bytes(kImports, kGoogleFile).Bytes(kSyntax, "proto3");
  AddTypes("", kMessages, kEnums, ours);
  return {google.Take(), ours.Take()};
}

}  // namespace tfcore::proto
