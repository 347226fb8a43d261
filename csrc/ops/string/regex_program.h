// Regular expressions in RE2's syntax, compiled for the machine in regex.h.
#pragma once

#include <string_view>
#include <vector>

#include "ops/string/unicode.h"

namespace tfcore::regex {

// Sorted ranges that neither touch nor overlap.
using CharSet = std::vector<unicode::Range>;
bool Contains(const CharSet& set, int32_t code);

enum class Anchor : uint8_t { kTextStart, kTextEnd, kLineStart, kLineEnd, kWordEdge, kNoWordEdge };

struct Instruction {
  enum Kind : uint8_t {
    kChar,    // consume a character of the set numbered `a`
    kFork,    // go on `a` instructions ahead, and with lower priority `b` ahead
    kJump,    // go on `a` instructions ahead
    kSave,    // note the position in slot `a`
    kAssert,  // go on if the Anchor `a` holds
    kMatch,
  };
  Kind kind;
  int32_t a = 0;
  int32_t b = 0;
};

struct Program {
  std::vector<Instruction> code;
  std::vector<CharSet> sets;
  // Group g starts at slot 2g and ends at slot 2g + 1. Group 0, the whole match, is counted.
  int num_groups = 1;
};

// Throws kInvalidArgument on a pattern that is malformed or too large.
Program Compile(std::string_view pattern);

}  // namespace tfcore::regex
