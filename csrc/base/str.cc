#include "base/str.h"

#include <charconv>

namespace tfcore {

void StrPiece::AppendCString(std::string& out, const void* text) {
  out += text ? static_cast<const char*>(text) : "(null)";
}

void StrPiece::AppendSigned(std::string& out, int64_t value) { out += std::to_string(value); }

void StrPiece::AppendUnsigned(std::string& out, uint64_t value) { out += std::to_string(value); }

void StrPiece::AppendReal(std::string& out, double value) {
  char text[32];
  out.append(text,
             std::to_chars(text, text + sizeof text, value, std::chars_format::general, 6).ptr);
}

std::string Concatenate(std::initializer_list<StrPiece> pieces) {
  std::string out;
  for (const StrPiece& piece : pieces) piece.AppendTo(out);
  return out;
}

}  // namespace tfcore
