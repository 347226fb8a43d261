#include "capi/eager/place.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace tfcore::capi {
namespace {

bool TakePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// "*" leaves the part open.
bool ReadPart(std::string_view text, int& number) {
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return text == "*" || (error == std::errc() && stop == text.data() + text.size() && number >= 0);
}

bool ReadPart(std::string_view text, std::string& word) {
  if (text == "*") return true;
  word = text;
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
  return !word.empty() && std::isalpha(static_cast<unsigned char>(word[0])) &&
         std::all_of(word.begin(), word.end(), is_letter);
}

bool ReadSegment(std::string_view text, DeviceName& name) {
  if (TakePrefix(text, "job:")) return ReadPart(text, name.job);
  if (TakePrefix(text, "replica:")) return ReadPart(text, name.replica);
  if (TakePrefix(text, "task:")) return ReadPart(text, name.task);
  if (TakePrefix(text, "device:")) {
    const size_t colon = text.find(':');
    return ReadPart(text.substr(0, colon), name.type) &&
           (colon == std::string_view::npos || ReadPart(text.substr(colon + 1), name.index));
  }
  if (TakePrefix(text, "cpu:") || TakePrefix(text, "CPU:")) {
    name.type = "CPU";
  } else if (TakePrefix(text, "gpu:") || TakePrefix(text, "GPU:")) {
    name.type = "GPU";
  } else {
    return false;
  }
  return ReadPart(text, name.index);
}

}  // namespace

DeviceName DeviceName::Parse(std::string_view text) {
  DeviceName name;
  for (std::string_view rest = text == "/" ? "" : text; !rest.empty();) {
    const bool has_slash = TakePrefix(rest, "/");
    const std::string_view segment = rest.substr(0, rest.find('/'));
    TFC_REQUIRE(has_slash && ReadSegment(segment, name), "'", text,
                "' is not the name of a device, such as '/device:CPU:0'");
    rest.remove_prefix(segment.size());
  }
  return name;
}

bool DeviceName::IsComplete() const {
  return !job.empty() && replica >= 0 && task >= 0 && !type.empty() && index >= 0;
}

bool DeviceName::Matches(const DeviceName& other) const {
  return (job.empty() || job == other.job) && (replica < 0 || replica == other.replica) &&
         (task < 0 || task == other.task) && (type.empty() || type == other.type) &&
         (index < 0 || index == other.index);
}

std::string ToString(const DeviceName& name) {
  std::string text;
  if (!name.job.empty()) text += StrCat("/job:", name.job);
  if (name.replica >= 0) text += StrCat("/replica:", name.replica);
  if (name.task >= 0) text += StrCat("/task:", name.task);
  if (name.type.empty()) return text;
  return StrCat(text, "/device:", name.type, ':', name.index < 0 ? "*" : StrCat(name.index));
}

const Ref<const Place>& Place::Host() {
  static const auto* host =
      new Ref<const Place>(MakeRef<Place>(DeviceName::Parse(kHostDeviceName)));
  return *host;
}

}  // namespace tfcore::capi
