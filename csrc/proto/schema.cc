#include "proto/schema.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/error.h"

namespace tfcore::proto {
namespace {

constexpr std::pair<std::string_view, FieldType> kScalarTypes[] = {
    {"double", FieldType::kDouble},   {"float", FieldType::kFloat},
    {"int64", FieldType::kInt64},     {"uint64", FieldType::kUInt64},
    {"int32", FieldType::kInt32},     {"fixed64", FieldType::kFixed64},
    {"fixed32", FieldType::kFixed32}, {"bool", FieldType::kBool},
    {"string", FieldType::kString},   {"bytes", FieldType::kBytes},
    {"uint32", FieldType::kUInt32},   {"sint64", FieldType::kSInt64}};

// Removes and returns what comes before the first of the `marks`, which goes too.
std::string_view TakeUntil(std::string_view& text, std::string_view marks) {
  const std::string_view taken = text.substr(0, text.find_first_of(marks));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

// "collection_def" has entries of the nested type "CollectionDefEntry".
std::string EntryName(std::string_view message, std::string_view field) {
  std::string name = StrCat(message, ".");
  while (!field.empty()) {
    const std::string_view word = TakeUntil(field, "_");
    name += static_cast<char>(std::toupper(word[0]));
    name += word.substr(1);
  }
  return name + "Entry";
}

const TypeSchema* FindIn(const std::vector<TypeSchema>& types, std::string_view name) {
  for (const TypeSchema& type : types) {
    if (type.name == name) return &type;
  }
  return nullptr;
}

class TableParser {
 public:
  std::vector<TypeSchema> Parse() {
    size_t current = 0;
    for (std::string_view rest = kSchemaTable; !rest.empty();) {
      const std::string_view word = TakeUntil(rest, " \n");
      if (word == "message" || word == "enum") {
        current = types_.size();
        types_.push_back({.name = std::string(TakeUntil(rest, " \n")), .is_enum = word == "enum"});
      } else if (!word.empty()) {
        ParseMember(current, word);
      }
    }
    for (const Reference& reference : references_) Resolve(reference);
    return std::move(types_);
  }

 private:
  struct Reference {
    size_t owner;
    size_t member;
    std::string type;
  };

  void Add(size_t owner, const Member& member, std::string_view type) {
    std::vector<Member>& members = types_[owner].members;
    if (!type.empty()) references_.push_back({owner, members.size(), std::string(type)});
    members.push_back(member);
  }

  void ParseMember(size_t owner, std::string_view spec) {
    Member member{.name = TakeUntil(spec, "=")};
    const std::string_view number = TakeUntil(spec, ":");
    std::from_chars(number.data(), number.data() + number.size(), member.number);
    std::string_view brackets = TakeUntil(spec, "|");
    member.oneof = spec;
    const std::string_view type = TakeUntil(brackets, "[");
    member.is_repeated = !brackets.empty();
    const std::string_view key = TakeUntil(brackets, "]");
    if (key.empty()) return Add(owner, member, type);
    types_.push_back({.name = EntryName(types_[owner].name, member.name), .is_map_entry = true});
    Add(types_.size() - 1, {.name = "key", .number = 1}, key);
    Add(types_.size() - 1, {.name = "value", .number = 2}, type);
    Add(owner, member, types_.back().name);
  }

  void Resolve(const Reference& reference) {
    Member& member = types_[reference.owner].members[reference.member];
    for (const auto& [name, type] : kScalarTypes) {
      if (name != reference.type) continue;
      member.type = type;
      return;
    }
    std::string scope = types_[reference.owner].name + ".";
    while (!(member.target = FindIn(types_, scope + reference.type))) {
      if (scope.empty()) Fail(Code::kInternal, "the schema table lacks ", reference.type);
      scope.resize(scope.rfind('.', scope.size() - 2) + 1);
    }
    member.type = member.target->is_enum ? FieldType::kEnum : FieldType::kMessage;
  }

  std::vector<TypeSchema> types_;
  std::vector<Reference> references_;
};

}  // namespace

WireType WireTypeOf(FieldType type) {
  switch (type) {
    case FieldType::kDouble:
    case FieldType::kFixed64:
      return WireType::kFixed64;
    case FieldType::kFloat:
    case FieldType::kFixed32:
      return WireType::kFixed32;
    case FieldType::kString:
    case FieldType::kBytes:
    case FieldType::kMessage:
      return WireType::kBytes;
    default:
      return WireType::kVarint;
  }
}

const Member* TypeSchema::Find(std::string_view member_name) const {
  for (const Member& member : members) {
    if (member.name == member_name) return &member;
  }
  return nullptr;
}

const Member* TypeSchema::Find(uint32_t number) const {
  for (const Member& member : members) {
    if (static_cast<uint32_t>(member.number) == number) return &member;
  }
  return nullptr;
}

const std::vector<TypeSchema>& AllSchemas() {
  static const auto* types = new std::vector<TypeSchema>(TableParser().Parse());
  return *types;
}

const TypeSchema* FindMessage(std::string_view name) {
  const TypeSchema* type = FindIn(AllSchemas(), name);
  return type && !type->is_enum ? type : nullptr;
}

const TypeSchema& GetMessage(std::string_view name) {
  const TypeSchema* type = FindMessage(name);
  if (!type) Fail(Code::kNotFound, "there is no message named '", name, "'");
  return *type;
}

}  // namespace tfcore::proto
