// Discrete Fourier transforms of any length in O(n log n), in double precision.
// A plan is immutable, so threads may share it; each brings scratch_size() elements of scratch.
#pragma once

#include "base/allocator.h"
#include "core/dispatch.h"

namespace tfcore {

// A rough number of CPU cycles for one transform.
double FftCost(int64_t length);

class FftPlan {
 public:
  explicit FftPlan(int64_t length);  // at least 1

  int64_t scratch_size() const { return chirp_.data() ? 2 * roots_.size() : length_; }
  // In place.
  void Forward(Complex128* data, Complex128* scratch) const;
  // In place, and divided by the length.
  void Inverse(Complex128* data, Complex128* scratch) const;

 private:
  int64_t length_;
  // A length with a large prime factor is transformed as a convolution with a chirp, of a
  // power-of-two length (Bluestein's algorithm). For other lengths these two are unset.
  AlignedArray<Complex128> chirp_;
  AlignedArray<Complex128> filter_spectrum_;
  AlignedArray<Complex128> roots_;  // of unity, for the length that the butterflies work on
};

class RealFftPlan {
 public:
  explicit RealFftPlan(int64_t length);  // at least 1

  int64_t scratch_size() const { return length_ + plan_.scratch_size(); }
  // From `length` values to the length / 2 + 1 terms of non-negative frequency.
  void Forward(const double* signal, Complex128* spectrum, Complex128* scratch) const;

 private:
  int64_t length_;
  FftPlan plan_;  // of half the length, if that is even
  AlignedArray<Complex128> roots_;
};

}  // namespace tfcore
