#include "ops/string/regex.h"

#include <algorithm>

#include "base/error.h"

namespace tfcore::regex {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsWordByte(char c) {
  return IsDigit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

}  // namespace

Matcher::Matcher(const Program& program, int num_groups)
    : program_(program),
      num_slots_(2 * num_groups),
      visited_(program.code.size()),
      unset_(num_slots_),
      match_(num_slots_) {
  FindFirstBytes();
}

void Matcher::FindFirstBytes() {
  Follow(0, nullptr, unset_.data(), current_);
  for (int pc : current_.pcs) {
    const Instruction& instruction = program_.code[pc];
    if (instruction.kind == Instruction::kMatch) {
      std::fill_n(may_start_with_, 256, true);
      return;
    }
    for (unicode::Range range : program_.sets[instruction.a]) {
      const int last = range.last < 0x80 ? range.last : 0xff;
      for (int byte = std::min(range.first, 0x80); byte <= last; ++byte)
        may_start_with_[byte] = true;
    }
  }
}

std::string_view Matcher::group(int index) const {
  const Slot* bounds = &match_[size_t{2} * index];
  return bounds[0] && bounds[1] ? std::string_view(bounds[0], bounds[1]) : std::string_view();
}

// A null position stands for any.
bool Matcher::Holds(Anchor anchor, const char* position) const {
  if (!position) return true;
  const bool at_start = position == text_.data(), at_end = position == text_.data() + text_.size();
  switch (anchor) {
    case Anchor::kTextStart:
      return at_start;
    case Anchor::kTextEnd:
      return at_end;
    case Anchor::kLineStart:
      return at_start || position[-1] == '\n';
    case Anchor::kLineEnd:
      return at_end || *position == '\n';
    default:
      const bool is_edge =
          (!at_start && IsWordByte(position[-1])) != (!at_end && IsWordByte(*position));
      return is_edge == (anchor == Anchor::kWordEdge);
  }
}

// Adds the threads that `pc` leads to without consuming anything. Leaves `slots` as they were.
void Matcher::Follow(int pc, const char* position, Slot* slots, Threads& threads) {
  pending_.push_back({pc, nullptr});
  while (!pending_.empty()) {
    const Pending work = pending_.back();
    pending_.pop_back();
    if (work.pc < 0) {
      slots[~work.pc] = work.saved;
      continue;
    }
    // A path ends where `pc` stops changing, or where a better one has been.
    for (pc = work.pc; visited_[pc] != generation_;) {
      visited_[pc] = generation_;
      const Instruction& instruction = program_.code[pc];
      switch (instruction.kind) {
        case Instruction::kFork:
          pending_.push_back({pc + instruction.b, nullptr});
          [[fallthrough]];
        case Instruction::kJump:
          pc += instruction.a;
          break;
        case Instruction::kSave:
          if (instruction.a < num_slots_) {
            pending_.push_back({~instruction.a, slots[instruction.a]});
            slots[instruction.a] = position;
          }
          ++pc;
          break;
        case Instruction::kAssert:
          pc += Holds(static_cast<Anchor>(instruction.a), position);
          break;
        case Instruction::kChar:
        case Instruction::kMatch:
          threads.pcs.push_back(pc);
          for (int i = 0; i < num_slots_; ++i) threads.slots.push_back(slots[i]);
          break;
      }
    }
  }
}

bool Matcher::Run(std::string_view text, size_t from, bool whole) {
  text_ = text.empty() ? std::string_view("") : text;  // a position must not be null
  std::string_view rest = text_.substr(from);
  current_.pcs.clear();
  current_.slots.clear();
  bool has_match = false;
  for (bool is_first = true;; is_first = false) {
    if (!has_match && (is_first || !whole)) {
      if (current_.pcs.empty()) {
        while (!whole && !rest.empty() && !may_start_with_[static_cast<uint8_t>(rest[0])]) {
          rest.remove_prefix(1);
        }
        ++generation_;
      }
      Follow(0, rest.data(), unset_.data(), current_);
    } else if (current_.pcs.empty()) {
      return has_match;
    }

    const bool at_end = rest.empty();
    const int32_t code = at_end ? unicode::kMalformed : unicode::TakeUtf8(rest);
    ++generation_;
    next_.pcs.clear();
    next_.slots.clear();
    Slot* slots = current_.slots.data();
    for (int pc : current_.pcs) {
      const Instruction& instruction = program_.code[pc];
      if (instruction.kind == Instruction::kChar) {
        if (Contains(program_.sets[instruction.a], code)) Follow(pc + 1, rest.data(), slots, next_);
      } else if (at_end || !whole) {
        std::copy_n(slots, num_slots_, match_.begin());
        has_match = true;
        break;  // the threads after this one could only find worse matches
      }
      slots += num_slots_;
    }
    if (at_end) return has_match;
    std::swap(current_, next_);
  }
}

Rewrite::Rewrite(std::string_view text) : text_(text) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\') continue;
    TFC_REQUIRE(++i < text.size() && (IsDigit(text[i]) || text[i] == '\\'), "in the rewrite '",
                text, "', a backslash must come before a digit or another backslash");
    if (IsDigit(text[i])) num_groups_ = std::max(num_groups_, text[i] - '0' + 1);
  }
}

void Rewrite::Append(std::string& out, const Matcher& matcher) const {
  for (size_t i = 0; i < text_.size(); ++i) {
    if (text_[i] == '\\' && IsDigit(text_[++i])) {
      out += matcher.group(text_[i] - '0');
    } else {
      out += text_[i];
    }
  }
}

std::string Rewrite::Apply(Matcher& matcher, std::string_view text, bool all) const {
  std::string out;
  size_t copied = 0;
  bool has_replaced = false;
  for (size_t from = 0; matcher.Search(text, from);) {
    const std::string_view match = matcher.group(0);
    const size_t begin = text.empty() ? 0 : match.data() - text.data();
    if (has_replaced && match.empty() && begin == copied) {
      // An empty match may not touch the one before it.
      std::string_view rest = text.substr(begin);
      if (rest.empty()) break;
      unicode::TakeUtf8(rest);
      from = text.size() - rest.size();
      continue;
    }
    out += text.substr(copied, begin - copied);
    Append(out, matcher);
    from = copied = begin + match.size();
    has_replaced = true;
    if (!all) break;
  }
  return out += text.substr(copied);
}

}  // namespace tfcore::regex
