#include "ops/string/unicode.h"

#include <algorithm>
#include <span>

namespace tfcore::unicode {
namespace {

// Every `step`th character from `first` to `last` maps to itself plus `delta`.
struct CaseRun {
  int32_t first, last, step, delta;
};

// A character that maps to two or three.
struct CaseExpansion {
  int32_t code;
  int32_t result[3];
};

// A property is a list of names and a list of runs. A run holds its first character above the low
// byte, and the index of its name in that byte. It lasts until the next run.
#include "ops/string/unicode_tables.inc"

constexpr int32_t kCapitalSigma = 0x3a3;
constexpr int32_t kFinalSigma = 0x3c2;
constexpr int32_t kDottedCapitalI = 0x130;
constexpr int32_t kDotlessSmallI = 0x131;

std::string_view CategoryOf(int32_t code) {
  const uint32_t key = static_cast<uint32_t>(code) << 8 | 0xff;
  const uint32_t* next = std::upper_bound(std::begin(kCategoryRuns), std::end(kCategoryRuns), key);
  return kCategoryNames[next[-1] & 0xff];
}

void AppendMapped(std::string& out, int32_t code, std::span<const CaseRun> runs,
                  std::span<const CaseExpansion> expansions) {
  const auto expansion = std::partition_point(expansions.begin(), expansions.end(),
                                              [&](const auto& entry) { return entry.code < code; });
  if (expansion != expansions.end() && expansion->code == code) {
    for (int32_t part : expansion->result) {
      if (part != 0) AppendUtf8(out, part);
    }
    return;
  }
  const auto run = std::partition_point(runs.begin(), runs.end(),
                                        [&](const auto& entry) { return entry.last < code; });
  const bool is_mapped =
      run != runs.end() && code >= run->first && (code - run->first) % run->step == 0;
  AppendUtf8(out, is_mapped ? code + run->delta : code);
}

int32_t TakeOrReplace(std::string_view& text) {
  const int32_t code = TakeUtf8(text);
  return code == kMalformed ? kReplacement : code;
}

// Whether the nearest character from `index` on, marks and apostrophes aside, is a cased letter.
bool MeetsCasedLetter(const std::vector<int32_t>& codes, int64_t index, int direction) {
  constexpr std::u32string_view kInsideWords = U"'.:\u00b7\u2018\u2019";
  for (; index >= 0 && index < std::ssize(codes); index += direction) {
    const std::string_view category = CategoryOf(codes[index]);
    if (category == "Lu" || category == "Ll" || category == "Lt") return true;
    const bool is_ignorable = category == "Mn" || category == "Me" || category == "Cf" ||
                              category == "Lm" || category == "Sk" ||
                              kInsideWords.find(codes[index]) != std::u32string_view::npos;
    if (!is_ignorable) break;
  }
  return false;
}

std::vector<Range> Select(std::span<const uint32_t> runs, FunctionRef<bool(uint8_t name)> wanted) {
  std::vector<Range> ranges;
  for (size_t i = 0; i < runs.size(); ++i) {
    if (!wanted(runs[i] & 0xff)) continue;
    const uint32_t end = i + 1 < runs.size() ? runs[i + 1] >> 8 : kMaxCode + 1;
    ranges.push_back({static_cast<int32_t>(runs[i] >> 8), static_cast<int32_t>(end - 1)});
  }
  return ranges;
}

}  // namespace

int32_t TakeUtf8(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (lead < 0xc2 || lead > 0xf4) return kMalformed;
  int trailing = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
  int32_t code = lead & (0x3f >> trailing);
  // The second byte's bounds rule out overlong forms, surrogates and codes past kMaxCode.
  uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  for (; trailing > 0; --trailing, low = 0x80, high = 0xbf) {
    if (text.empty()) return kMalformed;
    const auto byte = static_cast<uint8_t>(text[0]);
    if (byte < low || byte > high) return kMalformed;
    code = code << 6 | (byte & 0x3f);
    text.remove_prefix(1);
  }
  return code;
}

void AppendUtf8(std::string& out, int32_t code) {
  constexpr uint8_t kLeads[] = {0, 0xc0, 0xe0, 0xf0};
  int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  out += static_cast<char>(kLeads[trailing] | code >> (6 * trailing));
  while (trailing-- > 0) out += static_cast<char>(0x80 | ((code >> (6 * trailing)) & 0x3f));
}

std::string ToLower(std::string_view text) {
  std::vector<int32_t> codes;
  while (!text.empty()) codes.push_back(TakeOrReplace(text));
  std::string lower;
  for (int64_t i = 0; i < std::ssize(codes); ++i) {
    if (codes[i] == kCapitalSigma && MeetsCasedLetter(codes, i - 1, -1) &&
        !MeetsCasedLetter(codes, i + 1, 1)) {
      AppendUtf8(lower, kFinalSigma);
    } else {
      AppendMapped(lower, codes[i], kLowerRuns, kLowerExpansions);
    }
  }
  return lower;
}

std::string ToUpper(std::string_view text) {
  std::string upper;
  while (!text.empty()) AppendMapped(upper, TakeOrReplace(text), kUpperRuns, kUpperExpansions);
  return upper;
}

void ForEachCasePair(FunctionRef<void(int32_t a, int32_t b)> visit) {
  using Runs = std::span<const CaseRun>;
  for (Runs runs : {Runs(kLowerRuns), Runs(kUpperRuns)}) {
    for (const CaseRun& run : runs) {
      for (int32_t code = run.first; code <= run.last; code += run.step) {
        // Only Turkic languages pair these two with I and i.
        if (code != kDottedCapitalI && code != kDotlessSmallI) visit(code, code + run.delta);
      }
    }
  }
}

std::vector<Range> RangesOf(std::string_view property) {
  if (property.empty()) return {};
  const std::vector<Range> category = Select(kCategoryRuns, [&](uint8_t name) {
    return std::string_view(kCategoryNames[name]).starts_with(property);
  });
  if (!category.empty()) return category;
  return Select(kScriptRuns, [&](uint8_t name) { return kScriptNames[name] == property; });
}

}  // namespace tfcore::unicode
