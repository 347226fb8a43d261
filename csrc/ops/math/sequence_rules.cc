#include "ops/math/sequence_rules.h"

#include <cmath>

#include "core/convert.h"

namespace tfcore {
namespace {

template <typename T>
void CheckDirection(T start, T limit, T delta) {
  TFC_REQUIRE(delta != 0, "delta must not be 0");
  TFC_REQUIRE(delta > 0 ? start <= limit : start >= limit, "steps of ", delta, " do not lead from ",
              start, " to ", limit);
}

int64_t IntegerLength(int64_t start, int64_t limit, int64_t delta) {
  CheckDirection(start, limit, delta);
  // Unsigned, since the distance may not fit a signed integer.
  const auto distance = static_cast<uint64_t>(delta > 0 ? limit - start : start - limit);
  const auto step = static_cast<uint64_t>(delta > 0 ? delta : -delta);
  const uint64_t length = distance / step + (distance % step != 0);
  TFC_REQUIRE(length <= INT64_MAX, "a range of ", length, " elements is too long");
  return static_cast<int64_t>(length);
}

// Each step rounds to the dtype, which decides whether, say, 0.3 / 0.1 exceeds 3.
int64_t FloatLength(DType dtype, double start, double limit, double delta) {
  CheckDirection(start, limit, delta);
  const auto rounded = [dtype](double x) {
    const double narrow = Convert(Tensor::Scalar(x), dtype).ToDouble();
    return std::isinf(narrow) ? x : narrow;
  };
  const double length = std::ceil(std::abs(rounded(rounded(limit - start) / delta)));
  TFC_REQUIRE(length < 0x1p63, "the range from ", start, " to ", limit, " in steps of ", delta,
              " is too long");
  return static_cast<int64_t>(length);
}

}  // namespace

int64_t RangeLength(const Tensor& start, const Tensor& limit, const Tensor& delta) {
  // Old graphs hold these as vectors of one element.
  const auto scalar = [](const Tensor& x, const char* name) {
    TFC_REQUIRE(x.size() == 1 && x.rank() <= 1, name, " must be a scalar, but has shape ",
                x.shape());
    return x.Reshaped({});
  };
  const Tensor from = scalar(start, "start"), to = scalar(limit, "limit");
  const Tensor step = scalar(delta, "delta");
  return kIntegerTypes.Has(from.dtype())
             ? IntegerLength(from.ToInt(), to.ToInt(), step.ToInt())
             : FloatLength(from.dtype(), from.ToDouble(), to.ToDouble(), step.ToDouble());
}

int64_t LinSpaceLength(const Tensor& num) {
  const int64_t length = num.ToInt("num");
  TFC_REQUIRE(length > 0, "num must be positive, but is ", length);
  return length;
}

}  // namespace tfcore
