#include "ops/common/text.h"

#include <charconv>
#include <clocale>
#include <cstdio>
#include <cstdlib>

#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace tfcore {
namespace {

// Puts the calling thread in the "C" locale for a while. Not every standard library has
// std::from_chars for floats.
class PlainLocale {
 public:
  PlainLocale() {
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    previous_ = uselocale(plain);
  }
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;
  ~PlainLocale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

template <typename T>
bool ParseInteger(std::string_view text, T& value) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, value);
  return result.ec == std::errc() && result.ptr == end;
}

template <typename T>
bool ParseReal(std::string_view text, T (*parse)(const char*, char**), T& value) {
  const std::string terminated(text);
  const PlainLocale locale;
  char* end = nullptr;
  value = parse(terminated.c_str(), &end);
  return !text.empty() && end == terminated.c_str() + text.size();
}

}  // namespace

std::string_view StripAsciiSpace(std::string_view text) {
  while (!text.empty() && IsAsciiSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsAsciiSpace(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> SplitAt(std::string_view text, std::string_view separator,
                                      int64_t max_splits) {
  std::vector<std::string_view> parts;
  while (std::ssize(parts) != max_splits) {
    const size_t end = text.find(separator);
    if (end == std::string_view::npos) break;
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.push_back(text);
  return parts;
}

bool ParseElement(std::string_view text, Tensor& tensor, int64_t index) {
  const std::string_view number = StripAsciiSpace(text);
  switch (tensor.dtype()) {
    case DType::kFloat32:
      return ParseReal(number, std::strtof, tensor.data<float>()[index]);
    case DType::kFloat64:
      return ParseReal(number, std::strtod, tensor.data<double>()[index]);
    case DType::kInt32:
      return ParseInteger(number, tensor.data<int32_t>()[index]);
    case DType::kInt64:
      return ParseInteger(number, tensor.data<int64_t>()[index]);
    case DType::kUInt32:
      return ParseInteger(number, tensor.data<uint32_t>()[index]);
    case DType::kUInt64:
      return ParseInteger(number, tensor.data<uint64_t>()[index]);
    case DType::kString:
      tensor.data<TString>()[index] = text;
      return true;
    default:
      Fail(Code::kInvalidArgument, "text cannot be read as ", tensor.dtype());
  }
}

void AppendFormatted(std::string& out, const char* format, double value) {
  const PlainLocale locale;
  const size_t start = out.size();
  for (size_t room = 32;;) {
    out.resize(start + room);
    const int length = std::snprintf(&out[start], room, format, value);
    TFC_REQUIRE(length >= 0, "the format ", format, " asks for too long a string");
    if (static_cast<size_t>(length) < room) return out.resize(start + length);
    room = length + size_t{1};
  }
}

Tensor StringVector(std::span<const std::string_view> strings) {
  Tensor tensor(DType::kString, {std::ssize(strings)});
  auto* element = tensor.data<TString>();
  for (std::string_view text : strings) *element++ = text;
  return tensor;
}

}  // namespace tfcore
