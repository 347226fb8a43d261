#include "formats/tensor_slice.h"

#include <algorithm>
#include <charconv>

#include "proto/wire.h"

namespace tfcore {
namespace {

enum ExtentField : uint8_t { kStart = 1, kLength = 2 };
constexpr uint32_t kExtents = 1;

// Big-endian in n bytes, whose first n bits are inverted so that longer numbers sort further out.
void AppendOrderedInt(int64_t value, std::string& out) {
  const int bits = std::bit_width(static_cast<uint64_t>(value < 0 ? ~value : value));
  const int size = bits / 7 + 1;
  const unsigned marks = 0xffffu << (16 - size) & 0xffffu;
  for (int i = 0; i < size; ++i) {
    const int64_t byte = value >> std::min(8 * (size - 1 - i), 63);
    out += static_cast<char>(byte ^ (i == 0 ? marks >> 8 : i == 1 ? marks : 0));
  }
}

class SpecParser {
 public:
  explicit SpecParser(std::string_view text) : text_(text), rest_(text) {}

  SliceSpec Parse() {
    SliceSpec spec;
    while (rest_.find(' ') != rest_.npos) {
      spec.whole.Append(TakeNumber());
      Check(Accept(' ') && spec.whole.rank() < kMaxRank);
    }
    do {
      const bool is_whole = Accept('-');
      spec.slice.start.Append(is_whole ? 0 : TakeNumber());
      Check((is_whole || Accept(',')) && spec.slice.start.rank() <= spec.whole.rank());
      spec.slice.length.Append(is_whole ? TensorSlice::kWholeAxis : TakeNumber());
    } while (Accept(':'));
    Check(rest_.empty());
    TFC_REQUIRE(spec.slice.FitsIn(spec.whole), "the slice in '", text_, "' does not fit its shape");
    return spec;
  }

 private:
  void Check(bool condition) const {
    TFC_REQUIRE(condition, "'", text_, "' is not a shape and a slice, such as '4 6 0,2:-'");
  }

  bool Accept(char symbol) {
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  int64_t TakeNumber() {
    int64_t value = -1;
    const char* end = rest_.data() + rest_.size();
    rest_ = {std::from_chars(rest_.data(), end, value).ptr, end};
    Check(value >= 0);
    return value;
  }

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

TensorSlice TensorSlice::Whole(int rank) {
  return {Shape::OfRank(rank, 0), Shape::OfRank(rank, kWholeAxis)};
}

TensorSlice TensorSlice::Decode(std::string_view bytes) {
  TensorSlice slice;
  for (const proto::Field& extent : proto::Fields(bytes)) {
    if (extent.number != kExtents) continue;
    int64_t start = 0;
    int64_t length = kWholeAxis;
    for (const proto::Field& field : proto::Fields(extent.as_bytes())) {
      if (field.number == kStart) start = field.as_int();
      if (field.number == kLength) length = field.as_int();
    }
    if (start < 0 || length < kWholeAxis || slice.start.rank() == kMaxRank) {
      Fail(Code::kDataLoss, "a slice is malformed");
    }
    slice.start.Append(start);
    slice.length.Append(length);
  }
  return slice;
}

std::string TensorSlice::Encode() const {
  proto::Writer writer;
  for (int axis = 0; axis < start.rank(); ++axis) {
    proto::Writer extent;
    if (length[axis] != kWholeAxis) extent.IntIfSet(kStart, start[axis]).Int(kLength, length[axis]);
    writer.Bytes(kExtents, extent.bytes());
  }
  return writer.Take();
}

std::string TensorSlice::Key(std::string_view name) const {
  std::string key(1, '\0');
  for (char c : name) {
    key += c;
    if (c == '\0' || c == '\xff') key += static_cast<char>(~c);
  }
  key.append({'\0', '\1'});
  // The rank, after the number of bytes that it takes.
  key += static_cast<char>(start.rank() > 0 ? 1 : 0);
  if (start.rank() > 0) key += static_cast<char>(start.rank());
  for (int axis = 0; axis < start.rank(); ++axis) {
    AppendOrderedInt(start[axis], key);
    AppendOrderedInt(length[axis], key);
  }
  return key;
}

bool TensorSlice::FitsIn(const Shape& whole) const {
  if (start.rank() != whole.rank()) return false;
  for (int axis = 0; axis < whole.rank(); ++axis) {
    const int64_t needed = length[axis] == kWholeAxis ? whole[axis] : length[axis];
    if (start[axis] > whole[axis] - needed) return false;
  }
  return true;
}

Shape TensorSlice::ShapeIn(const Shape& whole) const {
  Shape shape = length;
  for (int axis = 0; axis < whole.rank(); ++axis) {
    if (shape[axis] == kWholeAxis) shape[axis] = whole[axis];
  }
  return shape;
}

TensorSlice TensorSlice::Intersect(const TensorSlice& other, const Shape& whole) const {
  TensorSlice common{start, ShapeIn(whole)};
  const Shape other_length = other.ShapeIn(whole);
  for (int axis = 0; axis < whole.rank(); ++axis) {
    const int64_t end =
        std::min(start[axis] + common.length[axis], other.start[axis] + other_length[axis]);
    common.start[axis] = std::max(start[axis], other.start[axis]);
    common.length[axis] = std::max<int64_t>(end - common.start[axis], 0);
  }
  return common;
}

SliceSpec SliceSpec::Parse(std::string_view text) { return SpecParser(text).Parse(); }

}  // namespace tfcore
