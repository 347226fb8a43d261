// The tokens of protobuf's text format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tfcore::proto {

// Each method first skips space and comments. Errors are kDataLoss, with a line and a column.
class TextScanner {
 public:
  explicit TextScanner(std::string_view text);

  bool AtEnd();
  // The next character, or NUL at the end.
  char Peek();
  bool Accept(char symbol);
  void Expect(char symbol);
  // A name or a number, dots and slashes included; empty if neither is next.
  std::string_view TakeWord();
  // One or more adjacent quoted strings.
  std::string TakeString();
  // The two's complement of a decimal, octal or hexadecimal number in the range.
  uint64_t TakeInteger(int64_t lowest, uint64_t highest);
  double TakeReal();

  // Points at the start of the token that was last looked at.
  [[noreturn]] void Fail(std::string_view problem) const;
  [[noreturn]] void FailExpecting(std::string_view wanted) const;

 private:
  void SkipSpace();
  void TakeEscape(std::string& out);
  uint32_t TakeDigits(int base, size_t fewest, size_t most);

  std::string_view text_;
  size_t position_ = 0;
  size_t token_ = 0;
};

}  // namespace tfcore::proto
