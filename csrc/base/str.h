// String building without iostreams, which are slow to compile and bloat every call site.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

namespace tfcore {

// One argument of StrCat: text, a number, or anything that has a ToString overload.
// It borrows its value, so it must not outlive the full expression.
class StrPiece {
 public:
  template <typename T>
  StrPiece(const T& value) : value_(&value), append_(&Append<T>) {}
  StrPiece(const char* text) : value_(text), append_(&AppendCString) {}

  void AppendTo(std::string& out) const { append_(out, value_); }

 private:
  static void AppendCString(std::string& out, const void* text);
  static void AppendSigned(std::string& out, int64_t value);
  static void AppendUnsigned(std::string& out, uint64_t value);
  static void AppendReal(std::string& out, double value);

  template <typename T>
  static void Append(std::string& out, const void* erased) {
    const T& value = *static_cast<const T*>(erased);
    if constexpr (std::is_same_v<T, bool>) {
      out += value ? "true" : "false";
    } else if constexpr (std::is_same_v<T, char>) {
      out += value;
    } else if constexpr (std::is_unsigned_v<T>) {
      AppendUnsigned(out, value);
    } else if constexpr (std::is_integral_v<T>) {
      AppendSigned(out, value);
    } else if constexpr (std::is_floating_point_v<T>) {
      AppendReal(out, value);
    } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
      out += std::string_view(value);
    } else {
      out += ToString(value);
    }
  }

  const void* value_;
  void (*append_)(std::string&, const void*);
};

std::string Concatenate(std::initializer_list<StrPiece> pieces);

template <typename... Args>
std::string StrCat(const Args&... args) {
  return Concatenate({args...});
}

template <typename Range>
std::string StrJoin(const Range& items, std::string_view separator = ", ") {
  std::string out;
  bool first = true;
  for (const auto& item : items) {
    if (!first) out += separator;
    first = false;
    StrPiece(item).AppendTo(out);
  }
  return out;
}

}  // namespace tfcore
