// UTF-8, and the properties of characters.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"

namespace tfcore::unicode {

inline constexpr int32_t kMaxCode = 0x10ffff;
inline constexpr int32_t kReplacement = 0xfffd;
inline constexpr int32_t kMalformed = -1;

constexpr bool IsSurrogate(int32_t code) { return code >= 0xd800 && code <= 0xdfff; }
constexpr bool IsTrailByte(char byte) { return (byte & 0xc0) == 0x80; }

// Removes the first character from a text that is not empty. Bytes that are no character give
// kMalformed, and the longest run of them that starts like one is removed.
int32_t TakeUtf8(std::string_view& text);
void AppendUtf8(std::string& out, int32_t code);

// Full case mapping, by no particular language's rules. Malformed bytes become kReplacement.
std::string ToLower(std::string_view text);
std::string ToUpper(std::string_view text);

// Visits each character that has another case, with that other. Applying these pairs both ways,
// twice, reaches all the cases of a character.
void ForEachCasePair(FunctionRef<void(int32_t a, int32_t b)> visit);

struct Range {
  int32_t first;
  int32_t last;
};
// The characters of a general category ("L", "Lu") or a script ("Greek"); empty for another name.
std::vector<Range> RangesOf(std::string_view property);

}  // namespace tfcore::unicode
