#include "core/device_spec.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"

namespace tfcore {
namespace {

// Removes the text up to the separator, and the separator too.
std::string_view TakeUntil(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), head.size() + 1));
  return head;
}

bool ReadNumber(std::string_view text, int& number) {
  if (text == "*") return true;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() && number >= 0;
}

bool ReadWord(std::string_view text, std::string& word) {
  if (text == "*") return true;
  word = text;
  const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  return !text.empty() && is_letter(text[0]) && std::all_of(text.begin(), text.end(), [&](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') || c == '_';
  });
}

bool ReadPart(std::string_view part, DeviceSpec& spec) {
  std::string_view key = TakeUntil(part, ':');
  if (key == "job") return ReadWord(part, spec.job);
  if (key == "replica") return ReadNumber(part, spec.replica);
  if (key == "task") return ReadNumber(part, spec.task);
  if (key == "device") key = TakeUntil(part, ':');
  if (!spec.type.empty() || !ReadWord(key, spec.type)) return false;
  if (spec.type == "cpu") spec.type = "CPU";
  if (spec.type == "gpu") spec.type = "GPU";
  return part.empty() || ReadNumber(part, spec.index);
}

}  // namespace

DeviceSpec DeviceSpec::Parse(std::string_view name) {
  DeviceSpec spec;
  for (std::string_view rest = name; !rest.empty();) {
    const std::string_view part = TakeUntil(rest, '/');
    TFC_REQUIRE(part.empty() || ReadPart(part, spec), "'", name,
                "' is not a device name, such as /CPU:0 or /device:GPU:1");
  }
  return spec;
}

DeviceSpec DeviceSpec::Within(const DeviceSpec& outer) const {
  DeviceSpec merged = *this;
  if (job.empty()) merged.job = outer.job;
  if (replica < 0) merged.replica = outer.replica;
  if (task < 0) merged.task = outer.task;
  if (type.empty()) merged.type = outer.type;
  if (index < 0 && merged.type == outer.type) merged.index = outer.index;
  return merged;
}

std::string ToString(const DeviceSpec& spec) {
  std::string name;
  if (!spec.job.empty()) name += "/job:" + spec.job;
  if (spec.replica >= 0) name += StrCat("/replica:", spec.replica);
  if (spec.task >= 0) name += StrCat("/task:", spec.task);
  if (spec.type.empty() && spec.index < 0) return name;
  return StrCat(name, "/device:", spec.type.empty() ? "*" : spec.type, ':',
                spec.index < 0 ? "*" : StrCat(spec.index));
}

}  // namespace tfcore
