// Editing, joining and splitting strings.
#include "core/copy.h"
#include "ops/common/sparse_rows.h"
#include "ops/common/text.h"
#include "ops/string/map_strings.h"
#include "ops/string/row_splits.h"
#include "ops/string/unicode.h"

namespace tfcore {
namespace {

using Tokens = std::vector<std::string_view>;

// Maps the 26 ASCII letters from `first` on to the other case, or else all of Unicode.
void ChangeCase(KernelContext& ctx, char first, std::string (*change_unicode)(std::string_view)) {
  const std::string& encoding = ctx.attrs().GetString("encoding");
  if (encoding == "utf-8") return MapStrings<TString>(ctx, change_unicode);
  TFC_REQUIRE(encoding.empty(), "encoding must be '' or 'utf-8', but is '", encoding, "'");
  std::string changed;
  MapStrings<TString>(ctx, [&](std::string_view text) -> std::string_view {
    changed = text;
    for (char& c : changed) {
      if (c >= first && c < first + 26) c ^= 'a' ^ 'A';
    }
    return changed;
  });
}

void Lower(KernelContext& ctx) { ChangeCase(ctx, 'A', unicode::ToLower); }
void Upper(KernelContext& ctx) { ChangeCase(ctx, 'a', unicode::ToUpper); }
void Strip(KernelContext& ctx) { MapStrings<TString>(ctx, StripAsciiSpace); }

// Measures strings in a node's `unit`: bytes or UTF-8 characters.
class Ruler {
 public:
  explicit Ruler(const AttrMap& attrs) : in_bytes_(attrs.GetString("unit") == "BYTE") {}

  int64_t Length(std::string_view text) const {
    int64_t length = std::ssize(text);
    if (in_bytes_) return length;
    for (char byte : text) length -= unicode::IsTrailByte(byte);
    return length;
  }

  // The size in bytes of the first `count` units, or of all that there are.
  size_t Measure(std::string_view text, int64_t count) const {
    if (in_bytes_) return std::min<size_t>(count, text.size());
    size_t end = 0;
    for (; count > 0 && end < text.size(); --count) {
      do ++end;
      while (end < text.size() && unicode::IsTrailByte(text[end]));
    }
    return end;
  }

 private:
  bool in_bytes_;
};

void Length(KernelContext& ctx) {
  const Ruler ruler(ctx.attrs());
  MapStrings<int32_t>(ctx, [&](auto text) { return static_cast<int32_t>(ruler.Length(text)); });
}

void Substr(KernelContext& ctx) {
  const Ruler ruler(ctx.attrs());
  const Shape shape = ctx.InferShapes()[0];
  const Tensor input = BroadcastTo(ctx.input(0), shape);
  const std::vector<int64_t> starts = BroadcastTo(ctx.input(1), shape).ToInts();
  const std::vector<int64_t> counts = BroadcastTo(ctx.input(2), shape).ToInts();
  auto* output = ctx.Allocate(0, shape).data<TString>();
  for (int64_t i = 0; i < input.size(); ++i) {
    std::string_view text = input.data<TString>()[i];
    const int64_t length = ruler.Length(text);
    TFC_REQUIRE(starts[i] >= -length && starts[i] <= length, "pos ", starts[i],
                " is outside string ", i, ", whose length is ", length);
    text.remove_prefix(ruler.Measure(text, starts[i] < 0 ? starts[i] + length : starts[i]));
    output[i] = counts[i] < 0 ? text : text.substr(0, ruler.Measure(text, counts[i]));
  }
}

// Fills output 0: element i joins part(i, 0) ... part(i, count - 1) with the node's `separator`.
void JoinParts(KernelContext& ctx, int64_t count,
               FunctionRef<std::string_view(int64_t element, int64_t index)> part) {
  const std::string& separator = ctx.attrs().GetString("separator");
  Tensor& output = ctx.output(0);
  std::string joined;
  for (int64_t i = 0; i < output.size(); ++i) {
    joined.clear();
    for (int64_t k = 0; k < count; ++k) {
      if (k > 0) joined += separator;
      joined += part(i, k);
    }
    output.data<TString>()[i] = joined;
  }
}

void Join(KernelContext& ctx) {
  ctx.Allocate(0, ctx.InferShapes()[0]);
  JoinParts(ctx, ctx.num_inputs(), [&](int64_t element, int64_t index) {
    const Tensor& input = ctx.input(static_cast<int>(index));
    return input.data<TString>()[input.rank() == 0 ? 0 : element].view();
  });
}

void ReduceJoin(KernelContext& ctx) {
  const int64_t outputs = ctx.Allocate(0, ctx.InferShapes()[0]).size();
  const Tensor& input = ctx.input(0);
  // Put the joined axes last, with the one that is listed first varying fastest.
  Shape joined, is_joined = Shape::OfRank(input.rank(), 0), order;
  for (int64_t axis : ctx.input(1).ToInts()) {
    joined.Insert(0, NormalizeAxis(axis, input.rank()));
    is_joined[joined[0]] = 1;
  }
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (is_joined[axis] == 0) order.Append(axis);
  }
  const Tensor parts = Transpose(input, order.Append(joined).dims());
  const int64_t count = outputs == 0 ? 0 : input.size() / outputs;
  JoinParts(ctx, count, [&](int64_t element, int64_t index) {
    return parts.data<TString>()[element * count + index].view();
  });
}

// Sets the outputs to a sparse matrix with a row of tokens for each string.
void SplitEach(
    KernelContext& ctx,
    FunctionRef<void(std::string_view text, std::string_view sep, Tokens& tokens)> split) {
  WithRank(ctx.input(0).shape(), 1);
  const std::string_view separator = ctx.input(1).scalar<TString>("the separator");
  Tokens tokens;
  std::vector<int64_t> splits{0};
  for (const TString& text : ctx.input(0).span<TString>()) {
    split(text, separator, tokens);
    splits.push_back(std::ssize(tokens));
  }
  SparseLayout layout = LayoutOfRows(splits);
  ctx.set_output(0, std::move(layout.indices));
  ctx.set_output(1, StringVector(tokens));
  ctx.set_output(2, std::move(layout.dense_shape));
}

// Splits at any of the delimiter's bytes, or into bytes if it has none.
void Split(KernelContext& ctx) {
  const bool skip_empty = ctx.attrs().GetBool("skip_empty");
  SplitEach(ctx, [&](std::string_view text, std::string_view delimiters, Tokens& tokens) {
    if (text.empty() || delimiters.empty()) {
      for (const char& byte : text) tokens.emplace_back(&byte, 1);
      return;
    }
    for (size_t begin = 0; begin <= text.size();) {
      const size_t end = std::min(text.find_first_of(delimiters, begin), text.size());
      if (end > begin || !skip_empty) tokens.push_back(text.substr(begin, end - begin));
      begin = end + 1;
    }
  });
}

void SplitAtSpaces(std::string_view text, int64_t max_splits, Tokens& tokens) {
  const auto take_while = [&](bool is_space) {
    size_t end = 0;
    while (end < text.size() && IsAsciiSpace(text[end]) == is_space) ++end;
    return std::exchange(text, text.substr(end)).substr(0, end);
  };
  for (int64_t count = 0; count != max_splits; ++count) {
    take_while(true);
    if (text.empty()) return;
    tokens.push_back(take_while(false));
    take_while(true);
  }
  tokens.push_back(text);
}

void SplitV2(KernelContext& ctx) {
  const int64_t max_splits = ctx.attrs().GetInt("maxsplit");
  SplitEach(ctx, [&](std::string_view text, std::string_view separator, Tokens& tokens) {
    if (separator.empty()) return SplitAtSpaces(text, max_splits, tokens);
    for (std::string_view token : SplitAt(text, separator, max_splits)) tokens.push_back(token);
  });
}

class NGrams : public Kernel {
 public:
  explicit NGrams(KernelSetup& setup)
      : widths_(setup.attrs().GetInts("ngram_widths")),
        left_pad_(setup.attrs().GetString("left_pad")),
        right_pad_(setup.attrs().GetString("right_pad")),
        pad_width_(setup.attrs().GetInt("pad_width")),
        preserve_short_(setup.attrs().GetBool("preserve_short_sequences")) {
    for (int64_t width : widths_) {
      TFC_REQUIRE(width > 0 && width <= kMaxWidth, "an n-gram width must lie between 1 and ",
                  kMaxWidth, ", but is ", width);
    }
    TFC_REQUIRE(pad_width_ <= kMaxWidth, "pad_width must be at most ", kMaxWidth);
  }

  void Compute(KernelContext& ctx) override {
    ctx.InferShapes();
    const std::span<const TString> data = ctx.input(0).span<TString>();
    const std::vector<int64_t> splits = ReadRowSplits(ctx.input(1), ctx.input(0));
    std::vector<int64_t> output_splits(splits.size());
    std::vector<TString> ngrams;
    for (size_t i = 1; i < splits.size() && !data.empty(); ++i) {
      AddRow(data.subspan(splits[i - 1], splits[i] - splits[i - 1]),
             ctx.attrs().GetString("separator"), ngrams);
      output_splits[i] = std::ssize(ngrams);
    }
    auto* output = ctx.Allocate(0, {std::ssize(ngrams)}).data<TString>();
    for (TString& ngram : ngrams) *output++ = std::move(ngram);
    ctx.set_output(1, Tensor::FromInts(ctx.output_type(1), output_splits));
  }

 private:
  // Padding makes the output grow as the square of a width, whatever the input.
  static constexpr int64_t kMaxWidth = 10'000;

  void AddRow(std::span<const TString> row, std::string_view separator,
              std::vector<TString>& ngrams) const {
    const int64_t length = std::ssize(row);
    std::string ngram;
    const auto add = [&](int64_t begin, int64_t end) {
      ngram.clear();
      for (int64_t i = begin; i < end; ++i) {
        if (i > begin) ngram += separator;
        ngram += i < 0 ? std::string_view(left_pad_) : i < length ? row[i].view() : right_pad_;
      }
      ngrams.emplace_back(ngram);
    };
    const size_t before = ngrams.size();
    for (int64_t width : widths_) {
      const int64_t pad = pad_width_ < 0 ? width - 1 : std::min(pad_width_, width - 1);
      for (int64_t begin = -pad; begin + width <= length + pad; ++begin) add(begin, begin + width);
    }
    if (preserve_short_ && length > 0 && ngrams.size() == before) {
      TFC_REQUIRE(pad_width_ >= 0, "with no ngram_widths, pad_width must not be negative");
      add(-pad_width_, length + pad_width_);
    }
  }

  const std::vector<int64_t> widths_;
  const std::string left_pad_;
  const std::string right_pad_;
  const int64_t pad_width_;
  const bool preserve_short_;
};

// Empty strings at the start of a segment add no separator.
void UnsortedSegmentJoin(KernelContext& ctx) {
  Tensor& output = ctx.Allocate(0, ctx.InferShapes()[0]);
  const std::vector<int64_t> ids = ctx.input(1).ToInts();
  const int64_t width = output.shape().num_elements(1, output.rank());
  const std::string& separator = ctx.attrs().GetString("separator");
  std::vector<std::string> joined(output.size());
  const TString* part = ctx.input(0).data<TString>();
  for (const int64_t id : ids) {
    TFC_REQUIRE(id >= 0 && id < output.dim(0), "segment id ", id, " is not in [0, ", output.dim(0),
                ")");
    for (int64_t i = id * width; i < (id + 1) * width; ++i) {
      if (!joined[i].empty()) joined[i] += separator;
      joined[i] += std::string_view(*part++);
    }
  }
  for (int64_t i = 0; i < output.size(); ++i) output.data<TString>()[i] = joined[i];
}

}  // namespace

TFC_KERNELS(string, text) {
  TFC_KERNEL(StringLower, Lower);
  TFC_KERNEL(StringUpper, Upper);
  TFC_KERNEL(StringStrip, Strip);
  TFC_KERNEL(StringLength, Length);
  TFC_KERNEL(Substr, Substr);
  TFC_KERNEL(StringJoin, Join);
  TFC_KERNEL(ReduceJoin, ReduceJoin);
  TFC_KERNEL(StringSplit, Split);
  TFC_KERNEL(StringSplitV2, SplitV2);
  TFC_KERNEL(StringNGrams, Make<NGrams>);
  TFC_KERNEL(UnsortedSegmentJoin, UnsortedSegmentJoin);
}

}  // namespace tfcore
