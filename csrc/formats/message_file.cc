#include "formats/message_file.h"

#include "base/error.h"
#include "formats/mixups.h"
#include "fs/files.h"
#include "proto/text_format.h"

namespace tfcore {
namespace {

using proto::FieldType;

// Protobuf's own limit, for both forms.
constexpr uint64_t kMaxSize = INT32_MAX;

// Returns whether the message has any field that the schema knows.
bool Validate(const proto::TypeSchema& message, std::string_view bytes, int depth) {
  proto::CheckDepth(depth);
  bool is_recognised = false;
  for (const proto::Field& field : proto::Fields(bytes)) {
    const proto::Member* member = message.Find(field.number);
    if (!member) continue;
    is_recognised = true;
    if (member->type != FieldType::kMessage) {
      field.as_packed(WireTypeOf(member->type));
    } else if (member->target->name != "FunctionDef") {
      Validate(*member->target, field.as_bytes(), depth + 1);
    }
  }
  return is_recognised;
}

}  // namespace

std::string ReadMessageFile(const std::string& path, std::string_view message_name) {
  const proto::TypeSchema& message = proto::GetMessage(message_name);
  const Ref<fs::ReadableFile> file = fs::Open(path);
  std::string start(4096, '\0');
  start.resize(file->Read(0, start.size(), start.data()));
  const bool is_text = proto::LooksLikeText(start);
  if (start.empty()) FailUnreadable(path, "it is empty");
  if (file->size() > kMaxSize) FailUnreadable(path, "it is larger than 2 GiB");
  std::string contents = fs::ReadFile(path);
  try {
    if (is_text) return proto::TextToWire(message, contents);
    TFC_REQUIRE(Validate(message, contents, 0), "it has none of the fields");
  } catch (const Error& error) {
    FailUnreadable(path, StrCat("it is not a whole ", message_name, " (", error.message(), ")"));
  }
  return contents;
}

}  // namespace tfcore
