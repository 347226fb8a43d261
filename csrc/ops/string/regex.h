#pragma once

#include <string>

#include "ops/string/regex_program.h"

namespace tfcore::regex {

// A Pike machine: it follows all paths through a program at once, so a search takes time linear in
// the text. Of the leftmost matches it finds the one that Perl would. Malformed UTF-8 matches
// nothing. One matcher serves one thread, for any number of texts.
class Matcher {
 public:
  // It borrows the program, and records where the first `num_groups` groups match.
  Matcher(const Program& program, int num_groups);

  bool MatchesWhole(std::string_view text) { return Run(text, 0, true); }
  // Looks for a match that starts at or after a byte.
  bool Search(std::string_view text, size_t from) { return Run(text, from, false); }
  // After a match: a part of the text, or an empty view if the group took no part.
  std::string_view group(int index) const;

 private:
  using Slot = const char*;

  // The paths that wait at one position, best first, each with its own slots.
  struct Threads {
    std::vector<int> pcs;
    std::vector<Slot> slots;
  };
  // Work for Follow: an instruction to visit, or with a negative `pc` a slot to restore.
  struct Pending {
    int pc;
    Slot saved;
  };

  bool Run(std::string_view text, size_t from, bool whole);
  bool Holds(Anchor anchor, const char* position) const;
  void Follow(int pc, const char* position, Slot* slots, Threads& threads);
  void FindFirstBytes();

  const Program& program_;
  const int num_slots_;
  bool may_start_with_[256] = {};
  std::string_view text_;
  Threads current_, next_;
  std::vector<Pending> pending_;
  std::vector<uint64_t> visited_;  // the generation in which each instruction was last reached
  uint64_t generation_ = 1;
  std::vector<Slot> unset_, match_;
};

// A replacement text, in which \0 to \9 stand for groups and \\ for a backslash.
class Rewrite {
 public:
  explicit Rewrite(std::string_view text);

  int num_groups() const { return num_groups_; }
  // Replaces the first match, or all those that do not overlap.
  std::string Apply(Matcher& matcher, std::string_view text, bool all) const;

 private:
  void Append(std::string& out, const Matcher& matcher) const;

  std::string_view text_;
  int num_groups_ = 1;
};

}  // namespace tfcore::regex
