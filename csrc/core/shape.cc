#include "core/shape.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"

namespace tfcore {

// Leaves the dimensions unset.
void Shape::Reset(int rank) {
  int64_t* heap = rank > kInlineRank ? new int64_t[rank] : nullptr;
  if (rank_ > kInlineRank) delete[] heap_;
  rank_ = rank;
  if (heap) heap_ = heap;
}

Shape::Shape(std::initializer_list<int64_t> dims) : Shape(std::span(dims.begin(), dims.size())) {}

Shape::Shape(std::span<const int64_t> dims) {
  TFC_REQUIRE(dims.size() <= kMaxRank, "a shape has ", dims.size(), " dimensions; the limit is ",
              kMaxRank);
  Reset(static_cast<int>(dims.size()));
  for (int i = 0; i < rank_; ++i) (*this)[i] = dims[i];
}

Shape Shape::Unknown() {
  Shape shape;
  shape.rank_ = -1;
  return shape;
}

Shape Shape::OfRank(int64_t rank, int64_t dim) {
  TFC_REQUIRE(rank >= 0 && rank <= kMaxRank, "a rank must be from 0 to ", kMaxRank, ", not ", rank);
  Shape shape;
  shape.Reset(static_cast<int>(rank));
  for (int i = 0; i < rank; ++i) shape[i] = dim;
  return shape;
}

Shape::Shape(const Shape& other) { *this = other; }

Shape::Shape(Shape&& other) noexcept : rank_(other.rank_) {
  std::memcpy(inline_, other.inline_, sizeof inline_);
  other.rank_ = 0;
}

Shape& Shape::operator=(const Shape& other) {
  if (this == &other) return *this;
  if (rank_ <= kInlineRank && other.rank_ <= kInlineRank) {
    rank_ = other.rank_;
    std::memcpy(inline_, other.inline_, sizeof inline_);
  } else {
    Reset(other.rank_);
    for (int i = 0; i < rank_; ++i) (*this)[i] = other[i];
  }
  return *this;
}

Shape& Shape::operator=(Shape&& other) noexcept {
  if (this == &other) return *this;
  if (rank_ > kInlineRank) delete[] heap_;
  std::memcpy(inline_, other.inline_, sizeof inline_);
  rank_ = other.rank_;
  other.rank_ = 0;
  return *this;
}

Shape::~Shape() {
  if (rank_ > kInlineRank) delete[] heap_;
}

bool Shape::is_fully_known() const {
  return has_rank() && std::all_of(begin(), end(), [](int64_t dim) { return dim >= 0; });
}

int64_t Shape::dim(int64_t axis) const {
  if (!has_rank()) return kUnknownDim;
  TFC_REQUIRE(axis >= -rank_ && axis < rank_, "shape ", *this, " has no axis ", axis);
  return (*this)[axis < 0 ? axis + rank_ : axis];
}

int64_t Shape::num_elements() const { return num_elements(0, rank_); }

int64_t Shape::num_elements(int from, int to) const {
  if (!has_rank()) return kUnknownDim;
  int64_t product = 1;
  bool has_zero = false, has_unknown = false;
  for (int i = std::max(from, 0); i < std::min(to, rank_); ++i) {
    const int64_t dim = (*this)[i];
    has_zero |= dim == 0;
    has_unknown |= dim < 0;
    // Checked even beside a zero, so that no product of some of a tensor's dimensions overflows.
    TFC_REQUIRE(dim <= 0 || !__builtin_mul_overflow(product, dim, &product), "shape ", *this,
                " is too large: its size overflows 64 bits");
  }
  return has_zero ? 0 : has_unknown ? kUnknownDim : product;
}

Shape Shape::Slice(int from, int to) const {
  if (!has_rank()) return Unknown();
  const auto clamp = [&](int bound) {
    return std::clamp(bound < 0 ? bound + rank_ : bound, 0, rank_);
  };
  from = clamp(from);
  return Shape(dims().subspan(from, std::max(clamp(to) - from, 0)));
}

Shape& Shape::Append(int64_t dim) { return Insert(rank_, dim); }

Shape& Shape::Append(const Shape& suffix) {
  if (!has_rank() || !suffix.has_rank()) return *this = Unknown();
  Shape joined = OfRank(rank_ + suffix.rank_);
  std::copy(suffix.begin(), suffix.end(), std::copy(begin(), end(), &joined[0]));
  return *this = std::move(joined);
}

Shape& Shape::Insert(int axis, int64_t dim) {
  if (!has_rank()) return *this;
  axis = NormalizeAxis(axis, rank_ + 1);
  Shape grown = OfRank(rank_ + 1, dim);
  for (int i = 0; i < rank_; ++i) grown[i < axis ? i : i + 1] = (*this)[i];
  return *this = std::move(grown);
}

Shape& Shape::Erase(int axis) {
  if (!has_rank()) return *this;
  axis = NormalizeAxis(axis, rank_);
  Shape shrunk = OfRank(rank_ - 1);
  for (int i = 0; i < rank_ - 1; ++i) shrunk[i] = (*this)[i < axis ? i : i + 1];
  return *this = std::move(shrunk);
}

bool Shape::operator==(const Shape& other) const {
  if (rank_ != other.rank_) return false;
  for (int i = 0; i < rank_; ++i) {
    if ((*this)[i] != other[i]) return false;
  }
  return true;
}

bool Shape::IsCompatibleWith(const Shape& other) const {
  if (!has_rank() || !other.has_rank()) return true;
  return std::equal(begin(), end(), other.begin(), other.end(),
                    [](int64_t a, int64_t b) { return a < 0 || b < 0 || a == b; });
}

std::string ToString(const Shape& shape) {
  if (!shape.has_rank()) return "<unknown>";
  std::string out = "[";
  for (int i = 0; i < shape.rank(); ++i) {
    if (i > 0) out += ',';
    out += shape[i] == kUnknownDim ? "?" : std::to_string(shape[i]);
  }
  return out + ']';
}

Shape WithRank(const Shape& shape, int rank, const char* what) {
  if (!shape.has_rank()) return Shape::OfRank(rank);
  TFC_REQUIRE(shape.rank() == rank, what, " must have rank ", rank, ", but has shape ", shape);
  return shape;
}

Shape WithRankAtLeast(const Shape& shape, int rank, const char* what) {
  TFC_REQUIRE(!shape.has_rank() || shape.rank() >= rank, what, " must have rank ", rank,
              " or more, but has shape ", shape);
  return shape;
}

Shape WithRankAtMost(const Shape& shape, int rank, const char* what) {
  TFC_REQUIRE(shape.rank() <= rank, what, " must have rank ", rank, " or less, but has shape ",
              shape);
  return shape;
}

Shape Merge(const Shape& a, const Shape& b, const char* what) {
  TFC_REQUIRE(a.IsCompatibleWith(b), what, " must be equal, but are ", a, " and ", b);
  if (!a.has_rank()) return b;
  Shape merged = a;
  for (int i = 0; i < b.rank(); ++i) merged[i] = std::max(a[i], b[i]);
  return merged;
}

int64_t MergeDims(int64_t a, int64_t b, const char* what) {
  TFC_REQUIRE(a < 0 || b < 0 || a == b, what, " must be equal, but are ", a, " and ", b);
  return std::max(a, b);
}

Shape Broadcast(const Shape& a, const Shape& b) {
  if (!a.has_rank() || !b.has_rank()) return Shape::Unknown();
  Shape result = a.rank() >= b.rank() ? a : b;
  const Shape& shorter = a.rank() >= b.rank() ? b : a;
  for (int i = 0, offset = result.rank() - shorter.rank(); i < shorter.rank(); ++i) {
    int64_t& dim = result[offset + i];
    const int64_t other = shorter[i];
    if (other == 1 || other == dim) continue;
    TFC_REQUIRE(dim == 1 || dim < 0 || other < 0, "Incompatible shapes: ", a, " and ", b,
                " cannot be broadcast together");
    if (dim == 1 || dim < 0) dim = other;
  }
  return result;
}

int NormalizeAxis(int64_t axis, int rank, const char* what) {
  TFC_REQUIRE(axis >= -rank && axis < rank, what, " is ", axis, ", but must be in [", -rank, ", ",
              rank, ")");
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Shape Relax(const Shape& a, const Shape& b) {
  if (a.rank() != b.rank()) return Shape::Unknown();
  Shape common = a;
  for (int i = 0; i < a.rank(); ++i) {
    if (a[i] != b[i]) common[i] = kUnknownDim;
  }
  return common;
}

int64_t AddDims(int64_t a, int64_t b) { return a < 0 || b < 0 ? kUnknownDim : CheckedAdd(a, b); }

int64_t MulDims(int64_t a, int64_t b) {
  if (a == 0 || b == 0) return 0;
  return a < 0 || b < 0 ? kUnknownDim : CheckedMul(a, b);
}

}  // namespace tfcore
