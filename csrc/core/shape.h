// One shape type serves tensors and shape inference, so that a rule for an output's shape can be
// written once for both. Only in inference may the rank or a dimension be unknown.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

namespace tfcore {

inline constexpr int64_t kUnknownDim = -1;
inline constexpr int kMaxRank = 254;

class Shape {
 public:
  Shape() = default;  // a scalar's
  Shape(std::initializer_list<int64_t> dims);
  // Throws on a rank above kMaxRank.
  explicit Shape(std::span<const int64_t> dims);
  static Shape Unknown();
  // A known rank, with every dimension equal to `dim`.
  static Shape OfRank(int64_t rank, int64_t dim = kUnknownDim);

  Shape(const Shape& other);
  Shape(Shape&& other) noexcept;
  Shape& operator=(const Shape& other);
  Shape& operator=(Shape&& other) noexcept;
  ~Shape();

  bool has_rank() const { return rank_ >= 0; }
  int rank() const { return rank_; }  // -1 if unknown
  bool is_scalar() const { return rank_ == 0; }
  bool is_fully_known() const;

  // Unchecked.
  int64_t operator[](int64_t axis) const { return begin()[axis]; }
  int64_t& operator[](int64_t axis) { return (rank_ > kInlineRank ? heap_ : inline_)[axis]; }
  // Checked; a negative axis counts from the end. Gives kUnknownDim if the rank is unknown.
  int64_t dim(int64_t axis) const;
  const int64_t* begin() const { return rank_ > kInlineRank ? heap_ : inline_; }
  const int64_t* end() const { return begin() + (rank_ > 0 ? rank_ : 0); }
  std::span<const int64_t> dims() const { return {begin(), end()}; }

  // The product of all dimensions, or of those in [from, to): kUnknownDim if one is unknown and
  // none is 0. Throws on overflow.
  int64_t num_elements() const;
  int64_t num_elements(int from, int to) const;

  // Dimensions [from, to), with Python's rules for negative and excessive bounds.
  Shape Slice(int from, int to = kMaxRank) const;
  // These edit in place, and do nothing to a shape of unknown rank.
  Shape& Append(int64_t dim);
  Shape& Append(const Shape& suffix);  // an unknown suffix makes the result unknown
  Shape& Insert(int axis, int64_t dim);
  Shape& Erase(int axis);

  bool operator==(const Shape& other) const;
  bool IsCompatibleWith(const Shape& other) const;

 private:
  static constexpr int kInlineRank = 5;
  void Reset(int rank);

  union {
    int64_t inline_[kInlineRank] = {};
    int64_t* heap_;
  };
  int rank_ = 0;
};

// "[2,?,3]", "[]" or "<unknown>".
std::string ToString(const Shape& shape);

// The functions below throw kInvalidArgument when what is known rules the request out. `what` names
// the value in that message.
Shape WithRank(const Shape& shape, int rank, const char* what = "the input");
Shape WithRankAtLeast(const Shape& shape, int rank, const char* what = "the input");
Shape WithRankAtMost(const Shape& shape, int rank, const char* what = "the input");
// All that is known from two descriptions of one shape or dimension.
Shape Merge(const Shape& a, const Shape& b, const char* what = "shapes");
int64_t MergeDims(int64_t a, int64_t b, const char* what = "dimensions");
// NumPy's broadcasting rule.
Shape Broadcast(const Shape& a, const Shape& b);
// Maps an axis in [-rank, rank) to [0, rank).
int NormalizeAxis(int64_t axis, int rank, const char* what = "axis");

// What two shapes have in common: the shape of a value that may be either.
Shape Relax(const Shape& a, const Shape& b);
// Checked arithmetic in which an unknown operand gives an unknown result.
int64_t AddDims(int64_t a, int64_t b);
int64_t MulDims(int64_t a, int64_t b);

}  // namespace tfcore
