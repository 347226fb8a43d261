#include <cstdio>

#include "base/error.h"
#include "proto/text_format.h"

namespace tfcore::proto {
namespace {

std::string Quoted(std::string_view bytes) {
  constexpr std::string_view kSpecial = "\"'\\\n\r\t", kLetters = "\"'\\nrt";
  std::string out = "\"";
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (const size_t special = kSpecial.find(c); special != kSpecial.npos) {
      out += {'\\', kLetters[special]};
    } else if (byte < ' ' || byte > '~') {
      out += StrCat('\\', byte >> 6, byte >> 3 & 7, byte & 7);
    } else {
      out += c;
    }
  }
  return out + '"';
}

std::string Real(double value, int digits) {
  char text[40];
  std::snprintf(text, sizeof text, "%.*g", digits, value);
  return text;
}

std::string TakeNumber(const Member& member, std::string_view& rest) {
  switch (member.type) {
    case FieldType::kFloat:
      return Real(TakeFixed<float>(rest), 9);
    case FieldType::kDouble:
      return Real(TakeFixed<double>(rest), 17);
    case FieldType::kFixed32:
      return StrCat(TakeFixed<uint32_t>(rest));
    case FieldType::kFixed64:
      return StrCat(TakeFixed<uint64_t>(rest));
    default:
      break;
  }
  const uint64_t value = TakeVarint(rest);
  if (member.type == FieldType::kBool) return StrCat(value != 0);
  if (member.type == FieldType::kUInt64) return StrCat(value);
  if (member.type == FieldType::kSInt64)
    return StrCat(static_cast<int64_t>(value >> 1 ^ -(value & 1)));
  const Member* named = member.target ? member.target->Find(static_cast<uint32_t>(value)) : nullptr;
  return named ? std::string(named->name) : StrCat(static_cast<int64_t>(value));
}

void Print(const TypeSchema& message, std::string_view bytes, int depth, std::string& out) {
  CheckDepth(depth);
  const std::string indent(2 * static_cast<size_t>(depth), ' ');
  for (const Field& field : Fields(bytes)) {
    const Member* member = message.Find(field.number);
    if (!member) continue;
    if (member->type == FieldType::kMessage) {
      out += StrCat(indent, member->name, " {\n");
      Print(*member->target, field.as_bytes(), depth + 1, out);
      out += indent + "}\n";
    } else if (WireTypeOf(member->type) == WireType::kBytes) {
      out += StrCat(indent, member->name, ": ", Quoted(field.as_bytes()), '\n');
    } else {
      for (std::string_view rest = field.as_packed(WireTypeOf(member->type)); !rest.empty();) {
        out += StrCat(indent, member->name, ": ", TakeNumber(*member, rest), '\n');
      }
    }
  }
}

}  // namespace

std::string WireToText(const TypeSchema& message, std::string_view bytes) {
  std::string out;
  Print(message, bytes, 0, out);
  return out;
}

}  // namespace tfcore::proto
