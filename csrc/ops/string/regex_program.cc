#include "ops/string/regex_program.h"

#include <algorithm>
#include <optional>

#include "base/error.h"

namespace tfcore::regex {
namespace {

using unicode::kMaxCode;
using unicode::Range;
// Jumps are relative, so a piece of code may be copied and joined to others as it is.
using Fragment = std::vector<Instruction>;

constexpr int kMaxRepeat = 1000;
constexpr int kMaxNesting = 500;
constexpr int64_t kMaxInstructions = 200'000;
constexpr int kUnbounded = -1;

CharSet Normalize(CharSet ranges) {
  std::sort(ranges.begin(), ranges.end(), [](Range a, Range b) { return a.first < b.first; });
  CharSet set;
  for (Range range : ranges) {
    if (set.empty() || range.first > set.back().last + 1) set.push_back(range);
    set.back().last = std::max(set.back().last, range.last);
  }
  return set;
}

CharSet Complement(const CharSet& set) {
  CharSet rest;
  int32_t next = 0;
  for (Range range : set) {
    if (range.first > next) rest.push_back({next, range.first - 1});
    next = range.last + 1;
  }
  if (next <= kMaxCode) rest.push_back({next, kMaxCode});
  return rest;
}

CharSet WithOtherCases(const CharSet& set) {
  CharSet wider = set;
  unicode::ForEachCasePair([&](int32_t a, int32_t b) {
    if (Contains(set, a) == Contains(set, b)) return;
    wider.push_back({a, a});
    wider.push_back({b, b});
  });
  return Normalize(std::move(wider));
}

// A POSIX class, or nothing for another name.
CharSet AsciiClass(std::string_view name) {
  using namespace std::string_view_literals;
  // Each pair of characters bounds a range.
  constexpr std::pair<std::string_view, std::string_view> kClasses[] = {
      {"alnum", "09AZaz"},   {"alpha", "AZaz"},
      {"ascii", "\0\x7f"sv}, {"blank", "\t\t  "},
      {"digit", "09"},       {"graph", "!~"},
      {"lower", "az"},       {"cntrl", "\0\x1f\x7f\x7f"sv},
      {"print", " ~"},       {"space", "\t\r  "},
      {"upper", "AZ"},       {"punct", "!/:@[`{~"},
      {"word", "09AZ__az"},  {"xdigit", "09AFaf"},
  };
  CharSet set;
  for (const auto& [known, bounds] : kClasses) {
    if (known != name) continue;
    for (size_t i = 0; i < bounds.size(); i += 2) set.push_back({bounds[i], bounds[i + 1]});
  }
  return set;
}

int DigitValue(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  const int lower = c | 0x20;
  return lower >= 'a' && lower <= 'z' ? lower - 'a' + 10 : 36;
}

int Size(const Fragment& code) { return static_cast<int>(code.size()); }

struct Repetition {
  int min;
  int max;
};

class Compiler {
 public:
  explicit Compiler(std::string_view pattern) : pattern_(pattern), rest_(pattern) {}

  Program Run() && {
    program_.code = Capture(0, Alternation());
    Check(rest_.empty(), "')' has no '('");
    program_.code.push_back({Instruction::kMatch});
    return std::move(program_);
  }

 private:
  struct Flags {
    bool ignore_case = false;
    bool multiline = false;
    bool dot_takes_newline = false;
    bool ungreedy = false;
  };

  void Check(bool condition, const char* problem) const {
    TFC_REQUIRE(condition, "bad regular expression '", pattern_, "': ", problem, ", near byte ",
                pattern_.size() - rest_.size());
  }

  bool Accept(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  int32_t TakeChar() {
    Check(!rest_.empty(), "it ends too soon");
    const int32_t code = unicode::TakeUtf8(rest_);
    Check(code != unicode::kMalformed, "it is not UTF-8");
    return code;
  }

  std::string_view TakeUntil(char closer) {
    const std::string_view taken = rest_.substr(0, rest_.find(closer));
    Check(taken.size() < rest_.size(), "a name is not closed");
    rest_.remove_prefix(taken.size() + 1);
    return taken;
  }

  // Gives -1 if there are fewer than `min_digits`. Values past kMaxCode are not exact.
  int TakeNumber(int base, int min_digits, int max_digits) {
    int value = 0, digits = 0;
    for (; digits < max_digits && !rest_.empty() && DigitValue(rest_[0]) < base; ++digits) {
      value = std::min(value * base + DigitValue(rest_[0]), kMaxCode + 1);
      rest_.remove_prefix(1);
    }
    return digits < min_digits ? -1 : value;
  }

  void Append(Fragment& code, const Fragment& more) const {
    Check(Size(code) + Size(more) <= kMaxInstructions, "it is too large");
    code.insert(code.end(), more.begin(), more.end());
  }

  Fragment Capture(int group, const Fragment& body) const {
    Fragment code{{Instruction::kSave, 2 * group}};
    Append(code, body);
    code.push_back({Instruction::kSave, 2 * group + 1});
    return code;
  }

  Fragment Consume(CharSet set) {
    program_.sets.push_back(std::move(set));
    return {{Instruction::kChar, static_cast<int32_t>(program_.sets.size() - 1)}};
  }

  static Fragment Assert(Anchor anchor) {
    return {{Instruction::kAssert, static_cast<int>(anchor)}};
  }

  // Applies the flag for case, and then the negation.
  CharSet Finish(CharSet set, bool negate = false) const {
    set = Normalize(std::move(set));
    if (flags_.ignore_case) set = WithOtherCases(WithOtherCases(set));
    return negate ? Complement(set) : set;
  }

  Fragment Literal(int32_t code) { return Consume(Finish({{code, code}})); }

  Fragment Alternation() {
    Check(++depth_ <= kMaxNesting, "groups nest too deeply");
    Fragment code;
    std::vector<int> exits;
    Fragment branch = Sequence();
    for (; Accept("|"); branch = Sequence()) {
      code.push_back({Instruction::kFork, 1, Size(branch) + 2});
      Append(code, branch);
      exits.push_back(Size(code));
      code.push_back({Instruction::kJump});
    }
    Append(code, branch);
    for (int exit : exits) code[exit].a = Size(code) - exit;
    --depth_;
    return code;
  }

  Fragment Sequence() {
    Fragment code;
    std::optional<Fragment> last;  // held back, since a repetition may follow
    const auto push = [&](Fragment atom) {
      if (last) Append(code, *last);
      last = std::move(atom);
    };
    bool just_repeated = false;
    while (!rest_.empty() && rest_[0] != '|' && rest_[0] != ')') {
      const std::optional<Repetition> repetition = TakeRepetition();
      if (repetition) {
        Check(last && !just_repeated, "a repetition has nothing to repeat");
        last = Repeat(last.value_or(Fragment()), *repetition, Accept("?") == flags_.ungreedy);
      } else if (Accept("\\Q")) {
        while (!rest_.empty() && !Accept("\\E")) push(Literal(TakeChar()));
      } else if (!Accept("(")) {
        push(Atom());
      } else if (std::optional<Fragment> group = Group()) {
        push(std::move(*group));
      }
      just_repeated = repetition.has_value();
    }
    push({});
    return code;
  }

  std::optional<Repetition> TakeRepetition() {
    if (Accept("*")) return Repetition{0, kUnbounded};
    if (Accept("+")) return Repetition{1, kUnbounded};
    if (Accept("?")) return Repetition{0, 1};
    const std::string_view start = rest_;
    if (!Accept("{")) return std::nullopt;
    const int min = TakeNumber(10, 1, 9);
    const int max = Accept(",") ? TakeNumber(10, 1, 9) : min;
    if (min < 0 || !Accept("}")) {
      rest_ = start;  // just a brace
      return std::nullopt;
    }
    Check(std::max(min, max) <= kMaxRepeat && (max == kUnbounded || min <= max),
          "repeat counts must be in order, and at most 1000");
    return Repetition{min, max};
  }

  Fragment Repeat(const Fragment& body, Repetition count, bool greedy) const {
    const auto fork = [&](int more, int done) {
      return Instruction{Instruction::kFork, greedy ? more : done, greedy ? done : more};
    };
    Fragment code;
    for (int i = 0; i < count.min; ++i) Append(code, body);
    if (count.max == kUnbounded) {
      if (count.min == 0) {
        code.push_back(fork(1, Size(body) + 2));
        Append(code, body);
      }
      code.push_back(fork(-Size(body), 1));
      return code;
    }
    for (int left = count.max - count.min; left > 0; --left) {
      code.push_back(fork(1, left * (Size(body) + 1)));
      Append(code, body);
    }
    return code;
  }

  // After '('. Gives nothing for "(?flags)", which lasts to the end of the enclosing group.
  std::optional<Fragment> Group() {
    const Flags outer = flags_;
    bool captures = true;
    if (Accept("?P<") || Accept("?<")) {
      const std::string_view name = TakeUntil('>');
      const auto in_word = [](char c) { return DigitValue(c) < 36 || c == '_' || (c & 0x80) != 0; };
      Check(!name.empty() && std::all_of(name.begin(), name.end(), in_word),
            "a group's name must be a word, and looking behind is not supported");
    } else if (Accept("?")) {
      TakeFlags();
      if (Accept(")")) return std::nullopt;
      Check(Accept(":"), "a flag is unknown, and looking ahead is not supported");
      captures = false;
    }
    const int group = captures ? program_.num_groups++ : 0;
    const Fragment body = Alternation();
    Check(Accept(")"), "')' is missing");
    flags_ = outer;
    return captures ? Capture(group, body) : body;
  }

  void TakeFlags() {
    for (bool value = true;;) {
      if (Accept("i")) {
        flags_.ignore_case = value;
      } else if (Accept("m")) {
        flags_.multiline = value;
      } else if (Accept("s")) {
        flags_.dot_takes_newline = value;
      } else if (Accept("U")) {
        flags_.ungreedy = value;
      } else if (value && Accept("-")) {
        value = false;
      } else {
        return;
      }
    }
  }

  Fragment Atom() {
    if (Accept("^")) return Assert(flags_.multiline ? Anchor::kLineStart : Anchor::kTextStart);
    if (Accept("$")) return Assert(flags_.multiline ? Anchor::kLineEnd : Anchor::kTextEnd);
    if (Accept("\\A")) return Assert(Anchor::kTextStart);
    if (Accept("\\z")) return Assert(Anchor::kTextEnd);
    if (Accept("\\b")) return Assert(Anchor::kWordEdge);
    if (Accept("\\B")) return Assert(Anchor::kNoWordEdge);
    if (Accept("[")) return Consume(Brackets());
    if (Accept(".")) {
      return Consume(Complement(flags_.dot_takes_newline ? CharSet() : CharSet{{'\n', '\n'}}));
    }
    if (std::optional<CharSet> set = TakeClassEscape()) return Consume(std::move(*set));
    return Literal(TakeLiteral());
  }

  // \d, \s, \w, \p and their negations.
  std::optional<CharSet> TakeClassEscape() {
    if (rest_.size() < 2 || rest_[0] != '\\') return std::nullopt;
    const char letter = rest_[1];
    if (std::string_view("dDsSwWpP").find(letter) == std::string_view::npos) return std::nullopt;
    rest_.remove_prefix(2);
    const bool negate = letter < 'a';
    switch (letter | 0x20) {
      case 'd':
        return Finish(AsciiClass("digit"), negate);
      case 'w':
        return Finish(AsciiClass("word"), negate);
      case 's':
        return Finish({{'\t', '\n'}, {'\f', '\r'}, {' ', ' '}}, negate);
      default:
        return TakeProperty(negate);
    }
  }

  CharSet TakeProperty(bool negate) {
    std::string_view name = rest_.substr(0, 1);
    if (TakeChar() == '{') {
      negate ^= Accept("^");
      name = TakeUntil('}');
    }
    CharSet set = name == "Any" ? Complement({}) : unicode::RangesOf(name);
    Check(!set.empty(), "no Unicode category or script has that name");
    return Finish(std::move(set), negate);
  }

  // "[:name:]" or "[:^name:]".
  std::optional<CharSet> TakePosixClass() {
    if (!rest_.starts_with("[:") || rest_.find(":]", 2) == std::string_view::npos) return {};
    rest_.remove_prefix(2);
    const bool negate = Accept("^");
    CharSet set = AsciiClass(TakeUntil(':'));
    Check(!set.empty() && Accept("]"), "no character class has that name");
    return Finish(std::move(set), negate);
  }

  // After '['.
  CharSet Brackets() {
    const bool negate = Accept("^");
    CharSet ranges;
    do {  // a ']' that comes first is a member
      std::optional<CharSet> named = TakePosixClass();
      if (!named) named = TakeClassEscape();
      if (named) {
        ranges.insert(ranges.end(), named->begin(), named->end());
        continue;
      }
      const int32_t first = TakeLiteral();
      const int32_t last = !rest_.starts_with("-]") && Accept("-") ? TakeLiteral() : first;
      Check(first <= last, "a range runs backwards");
      ranges.push_back({first, last});
    } while (!Accept("]"));
    return Finish(std::move(ranges), negate);
  }

  // One character, which may be escaped.
  int32_t TakeLiteral() {
    if (!Accept("\\")) return TakeChar();
    if (!rest_.empty() && DigitValue(rest_[0]) < 8) {
      const int code = TakeNumber(8, rest_[0] == '0' ? 1 : 2, 3);
      Check(code >= 0, "backreferences are not supported");
      return code;
    }
    if (Accept("x")) {
      const bool has_braces = Accept("{");
      const int code = has_braces ? TakeNumber(16, 1, 64) : TakeNumber(16, 2, 2);
      Check(code >= 0 && code <= kMaxCode && (!has_braces || Accept("}")), "a \\x escape is bad");
      return code;
    }
    const int32_t code = TakeChar();
    if (code < 0x80) {
      const auto letter = static_cast<char>(code);
      const size_t control = std::string_view("afnrtv").find(letter);
      if (control != std::string_view::npos) return "\a\f\n\r\t\v"[control];
      if (DigitValue(letter) == 36) return code;
    }
    Check(false, "an escape is unknown");
    return code;
  }

  const std::string_view pattern_;
  std::string_view rest_;
  Flags flags_;
  int depth_ = 0;
  Program program_;
};

}  // namespace

bool Contains(const CharSet& set, int32_t code) {
  const auto range =
      std::partition_point(set.begin(), set.end(), [&](Range r) { return r.last < code; });
  return range != set.end() && range->first <= code;
}

Program Compile(std::string_view pattern) { return Compiler(pattern).Run(); }

}  // namespace tfcore::regex
