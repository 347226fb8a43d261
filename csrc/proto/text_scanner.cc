#include "proto/text_scanner.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <limits>

#include "base/error.h"

namespace tfcore::proto {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
char Lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
bool IsWordCharacter(char c) {
  return IsDigit(c) || (Lower(c) >= 'a' && Lower(c) <= 'z') || c == '_' || c == '.' || c == '/';
}

template <typename T>
bool ParseWhole(std::string_view digits, T& value, int base = 10) {
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value, base);
  return error == std::errc() && stop == end;
}

// strtod takes its decimal point from the locale, so the point moves into the exponent.
bool ParseDecimal(std::string digits, double& value) {
  if (digits.ends_with('f')) digits.pop_back();
  int32_t written_exponent = 0;
  if (const size_t mark = digits.find('e'); mark != digits.npos) {
    const size_t first = mark + (digits[mark + 1] == '+' ? 2 : 1);
    if (!ParseWhole(std::string_view(digits).substr(first), written_exponent)) return false;
    digits.resize(mark);
  }
  int64_t exponent = written_exponent;
  if (const size_t point = digits.find('.'); point != digits.npos) {
    digits.erase(point, 1);
    exponent -= static_cast<int64_t>(digits.size() - point);
  }
  if (digits.empty() || !std::all_of(digits.begin(), digits.end(), IsDigit)) return false;
  value = std::strtod(StrCat(digits, "e", exponent).c_str(), nullptr);
  return true;
}

void AppendUtf8(uint32_t code, std::string& out) {
  constexpr uint8_t kLeads[] = {0x00, 0xc0, 0xe0, 0xf0};
  int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>(kLeads[more] | code >> (6 * more));
  while (more-- > 0) out += static_cast<char>(0x80 | (code >> (6 * more) & 0x3f));
}

}  // namespace

TextScanner::TextScanner(std::string_view text) : text_(text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text_.starts_with(kByteOrderMark)) text_.remove_prefix(kByteOrderMark.size());
}

void TextScanner::SkipSpace() {
  while (position_ < text_.size()) {
    const char c = text_[position_];
    if (c == '#') {
      position_ = std::min(text_.find('\n', position_), text_.size());
    } else if (c == ' ' || (c >= '\t' && c <= '\r')) {
      ++position_;
    } else {
      break;
    }
  }
  token_ = position_;
}

bool TextScanner::AtEnd() {
  SkipSpace();
  return position_ == text_.size();
}

char TextScanner::Peek() { return AtEnd() ? '\0' : text_[position_]; }

bool TextScanner::Accept(char symbol) {
  if (Peek() != symbol) return false;
  ++position_;
  return true;
}

void TextScanner::Expect(char symbol) {
  if (!Accept(symbol)) FailExpecting(StrCat("'", symbol, "'"));
}

std::string_view TextScanner::TakeWord() {
  const char first = Peek();
  const bool is_number = IsDigit(first) || first == '.';
  for (; position_ < text_.size(); ++position_) {
    const char c = text_[position_];
    const bool signs_exponent =
        is_number && (c == '-' || c == '+') && Lower(text_[position_ - 1]) == 'e';
    if (!IsWordCharacter(c) && !signs_exponent) break;
  }
  return text_.substr(token_, position_ - token_);
}

std::string TextScanner::TakeString() {
  std::string out;
  char quote = Peek();
  if (quote != '"' && quote != '\'') FailExpecting("a quoted string");
  for (; quote == '"' || quote == '\''; quote = Peek()) {
    ++position_;
    while (true) {
      if (position_ == text_.size() || text_[position_] == '\n') Fail("this string is not closed");
      const char c = text_[position_++];
      if (c == quote) break;
      if (c != '\\') {
        out += c;
      } else if (position_ < text_.size()) {
        TakeEscape(out);
      }
    }
  }
  return out;
}

uint32_t TextScanner::TakeDigits(int base, size_t fewest, size_t most) {
  const std::string_view digits = text_.substr(position_, most);
  uint32_t value = 0;
  const char* stop = std::from_chars(digits.data(), digits.data() + digits.size(), value, base).ptr;
  const auto count = static_cast<size_t>(stop - digits.data());
  if (count < fewest) Fail("this string has a malformed escape sequence");
  position_ += count;
  return value;
}

void TextScanner::TakeEscape(std::string& out) {
  constexpr std::string_view kLetters = "abfnrtv\\'\"?";
  constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\'\"?";
  const char kind = text_[position_];
  if (IsDigit(kind)) {
    out += static_cast<char>(TakeDigits(8, 1, 3));
    return;
  }
  ++position_;
  if (Lower(kind) == 'x') {
    out += static_cast<char>(TakeDigits(16, 1, 2));
  } else if (Lower(kind) == 'u') {
    uint32_t code = kind == 'u' ? TakeDigits(16, 4, 4) : TakeDigits(16, 8, 8);
    if (code >> 10 == 0xd800 >> 10 && text_.substr(position_).starts_with("\\u")) {
      position_ += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (TakeDigits(16, 4, 4) & 0x3ff));
    }
    if (code > 0x10ffff) Fail("this string has a character beyond Unicode");
    AppendUtf8(code, out);
  } else if (const size_t index = kLetters.find(kind); index != kLetters.npos) {
    out += kMeanings[index];
  } else {
    Fail("this string has an unknown escape sequence");
  }
}

uint64_t TextScanner::TakeInteger(int64_t lowest, uint64_t highest) {
  const bool is_negative = Accept('-');
  std::string_view digits = TakeWord();
  int base = digits.starts_with('0') ? 8 : 10;
  if (digits.starts_with("0x") || digits.starts_with("0X")) {
    base = 16;
    digits.remove_prefix(2);
  }
  uint64_t magnitude = 0;
  const uint64_t limit = is_negative ? 0 - static_cast<uint64_t>(lowest) : highest;
  if (!ParseWhole(digits, magnitude, base) || magnitude > limit) {
    FailExpecting(StrCat("an integer from ", lowest, " to ", highest));
  }
  return is_negative ? 0 - magnitude : magnitude;
}

double TextScanner::TakeReal() {
  const bool is_negative = Accept('-');
  std::string word(TakeWord());
  std::transform(word.begin(), word.end(), word.begin(), Lower);
  double value = 0;
  if (word == "inf" || word == "inff" || word == "infinity") {
    value = std::numeric_limits<double>::infinity();
  } else if (word == "nan" || word == "nanf") {
    value = std::numeric_limits<double>::quiet_NaN();
  } else if (!ParseDecimal(std::move(word), value)) {
    FailExpecting("a number");
  }
  return is_negative ? -value : value;
}

void TextScanner::Fail(std::string_view problem) const {
  const std::string_view before = text_.substr(0, token_);
  const auto line = std::count(before.begin(), before.end(), '\n') + 1;
  const size_t line_start = before.rfind('\n') + 1;
  tfcore::Fail(Code::kDataLoss, "line ", line, ", column ", token_ - line_start + 1, ": ", problem);
}

void TextScanner::FailExpecting(std::string_view wanted) const {
  if (token_ == text_.size()) Fail(StrCat("expected ", wanted, ", but the text ends"));
  const std::string_view rest = text_.substr(token_, 24);
  const auto end =
      std::find_if(rest.begin(), rest.end(), [](char c) { return c <= ' ' || c > '~'; });
  const std::string_view found(rest.begin(), end);
  Fail(StrCat("expected ", wanted, ", found ",
              found.empty() ? "binary data" : StrCat("'", found, "'")));
}

}  // namespace tfcore::proto
