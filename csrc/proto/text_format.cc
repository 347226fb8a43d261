#include "proto/text_format.h"

#include <algorithm>

#include "base/str.h"
#include "proto/text_scanner.h"

namespace tfcore::proto {
namespace {

constexpr char kEndOfText = '\0';

class TextParser {
 public:
  explicit TextParser(std::string_view text) : scanner_(text) {}

  // Parses fields up to `closer`. With no schema, they are checked for syntax and dropped.
  std::string ParseFields(const TypeSchema* message, char closer) {
    Writer writer;
    while (closer == kEndOfText ? !scanner_.AtEnd() : !scanner_.Accept(closer)) {
      if ((!message || message->name == "google.protobuf.Any") && scanner_.Accept('[')) {
        ParseExpandedAny(writer);
      } else {
        ParseField(message, closer, writer);
      }
      if (!scanner_.Accept(',')) scanner_.Accept(';');
    }
    return writer.Take();
  }

 private:
  bool AtMessage() { return scanner_.Peek() == '{' || scanner_.Peek() == '<'; }

  std::string ParseMessage(const TypeSchema* message) {
    const char closer = scanner_.Accept('<') ? '>' : '}';
    if (closer == '}') scanner_.Expect('{');
    if (++depth_ > kMaxDepth) scanner_.Fail(StrCat("messages nest more than ", kMaxDepth, " deep"));
    std::string bytes = ParseFields(message, closer);
    --depth_;
    return bytes;
  }

  // [type.googleapis.com/tensorflow.AssetFileDef] { ... }
  void ParseExpandedAny(Writer& writer) {
    constexpr std::string_view kPackage = "tensorflow.";
    const std::string_view url = scanner_.TakeWord();
    scanner_.Expect(']');
    scanner_.Accept(':');
    std::string_view name = url.substr(url.rfind('/') + 1);
    if (name.starts_with(kPackage)) name.remove_prefix(kPackage.size());
    writer.Bytes(1, url).Bytes(2, ParseMessage(FindMessage(name)));
  }

  void ParseField(const TypeSchema* message, char closer, Writer& writer) {
    const std::string_view name = scanner_.TakeWord();
    if (name.empty()) {
      scanner_.FailExpecting(closer == kEndOfText ? "a field"
                                                  : StrCat("a field or '", closer, "'"));
    }
    const Member* field = message ? message->Find(name) : nullptr;
    if (message && !field) scanner_.Fail(StrCat(message->name, " has no field '", name, "'"));
    if (field && field->type != FieldType::kMessage) {
      scanner_.Expect(':');
    } else {
      scanner_.Accept(':');
    }
    if ((field && !field->is_repeated) || !scanner_.Accept('[')) return ParseValue(field, writer);
    if (scanner_.Accept(']')) return;
    do {
      ParseValue(field, writer);
    } while (scanner_.Accept(','));
    scanner_.Expect(']');
  }

  void SkipValue() {
    if (AtMessage()) {
      ParseMessage(nullptr);
    } else if (scanner_.Peek() == '"' || scanner_.Peek() == '\'') {
      scanner_.TakeString();
    } else {
      scanner_.Accept('-');
      if (scanner_.TakeWord().empty()) scanner_.FailExpecting("a value");
    }
  }

  void ParseValue(const Member* field, Writer& writer) {
    if (!field) return SkipValue();
    const auto number = static_cast<uint32_t>(field->number);
    switch (field->type) {
      case FieldType::kMessage:
        writer.Bytes(number, ParseMessage(field->target));
        break;
      case FieldType::kString:
      case FieldType::kBytes:
        writer.Bytes(number, scanner_.TakeString());
        break;
      case FieldType::kFloat:
        writer.Float(number, static_cast<float>(scanner_.TakeReal()));
        break;
      case FieldType::kDouble:
        writer.Fixed64(number, std::bit_cast<uint64_t>(scanner_.TakeReal()));
        break;
      case FieldType::kFixed32:
        writer.Fixed32(number, static_cast<uint32_t>(scanner_.TakeInteger(0, UINT32_MAX)));
        break;
      case FieldType::kFixed64:
        writer.Fixed64(number, scanner_.TakeInteger(0, UINT64_MAX));
        break;
      default:
        writer.Int(number, static_cast<int64_t>(ParseVarint(*field)));
    }
  }

  uint64_t ParseVarint(const Member& field) {
    switch (field.type) {
      case FieldType::kBool:
        return ParseBool() ? 1 : 0;
      case FieldType::kEnum:
        return ParseEnum(*field.target);
      case FieldType::kInt32:
        return scanner_.TakeInteger(INT32_MIN, INT32_MAX);
      case FieldType::kUInt32:
        return scanner_.TakeInteger(0, UINT32_MAX);
      case FieldType::kUInt64:
        return scanner_.TakeInteger(0, UINT64_MAX);
      default: {
        const uint64_t value = scanner_.TakeInteger(INT64_MIN, INT64_MAX);
        return field.type == FieldType::kSInt64 ? (value << 1) ^ (0 - (value >> 63)) : value;
      }
    }
  }

  bool ParseBool() {
    const std::string_view word = scanner_.TakeWord();
    if (word == "true" || word == "True" || word == "t" || word == "1") return true;
    if (word == "false" || word == "False" || word == "f" || word == "0") return false;
    scanner_.FailExpecting("true or false");
  }

  uint64_t ParseEnum(const TypeSchema& type) {
    const char first = scanner_.Peek();
    if (first == '-' || (first >= '0' && first <= '9')) {
      return scanner_.TakeInteger(INT32_MIN, INT32_MAX);
    }
    const Member* value = type.Find(scanner_.TakeWord());
    if (!value) scanner_.FailExpecting(StrCat("a value of ", type.name));
    return static_cast<uint64_t>(int64_t{value->number});
  }

  TextScanner scanner_;
  int depth_ = 0;
};

}  // namespace

std::string TextToWire(const TypeSchema& message, std::string_view text) {
  return TextParser(text).ParseFields(&message, kEndOfText);
}

bool LooksLikeText(std::string_view contents) {
  const std::string_view start = contents.substr(0, 4096);
  return std::all_of(start.begin(), start.end(),
                     [](unsigned char c) { return c >= ' ' || (c >= '\t' && c <= '\r'); });
}

}  // namespace tfcore::proto
