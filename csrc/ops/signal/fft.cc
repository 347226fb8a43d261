#include "ops/signal/fft.h"

#include <algorithm>
#include <bit>
#include <numbers>

namespace tfcore {
namespace {

// Up to here, a butterfly of quadratic cost beats the detour through a convolution.
constexpr int kMaxRadix = 61;

// The operator would also recover infinities from NaNs, at the price of a branch.
Complex128 Times(Complex128 a, Complex128 b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

Complex128 TimesMinusI(Complex128 a) { return {a.imag(), -a.real()}; }

// exp(-2 pi i k / n), exact at the quarter turns.
Complex128 Root(int64_t k, int64_t n) {
  const double angle =
      std::numbers::pi / 2 * static_cast<double>(4 * k % n) / static_cast<double>(n);
  Complex128 root(std::cos(angle), -std::sin(angle));
  for (int64_t quarter = 4 * k / n; quarter > 0; --quarter) root = TimesMinusI(root);
  return root;
}

// Root(k, n) for k < count. Each is the product of two that were computed directly, which spares
// most of the trigonometry without letting errors build up.
AlignedArray<Complex128> Roots(int64_t count, int64_t n) {
  constexpr int64_t kBlock = 32;
  AlignedArray<Complex128> roots(count);
  for (int64_t k = 0; k < count; ++k) {
    const int64_t fine = k % kBlock;
    roots[k] = k < kBlock || fine == 0 ? Root(k, n) : Times(roots[k - fine], roots[fine]);
  }
  return roots;
}

// The factor to split off next, or 0 if there is no small one.
int NextRadix(int64_t n) {
  if (n % 4 == 0) return 4;
  for (int radix = 2; radix <= kMaxRadix; ++radix) {
    if (n % radix == 0) return radix;
  }
  return 0;
}

bool HasOnlySmallFactors(int64_t n) {
  while (const int radix = NextRadix(n)) n /= radix;
  return n == 1;
}

// One pass of Stockham's self-sorting algorithm: `stride` interleaved transforms of length
// radix * count become radix * stride interleaved transforms of length `count`.
struct Pass {
  int64_t count;
  int64_t stride;
  const Complex128* roots;

  void Radix2(const Complex128* from, Complex128* to) const {
    const int64_t gap = count * stride;
    for (int64_t j = 0; j < gap; j += stride) {
      for (int64_t q = j; q < j + stride; ++q) {
        to[j + q] = from[q] + from[q + gap];
        to[j + q + stride] = Times(from[q] - from[q + gap], roots[j]);
      }
    }
  }

  void Radix4(const Complex128* from, Complex128* to) const {
    const int64_t gap = count * stride;
    for (int64_t j = 0; j < gap; j += stride) {
      const Complex128 w1 = roots[j], w2 = roots[2 * j], w3 = roots[3 * j];
      for (int64_t q = j; q < j + stride; ++q) {
        const Complex128 a = from[q], b = from[q + gap];
        const Complex128 c = from[q + 2 * gap], d = from[q + 3 * gap];
        const Complex128 turned = TimesMinusI(b - d);
        Complex128* out = to + 3 * j + q;
        out[0] = (a + c) + (b + d);
        out[stride] = Times((a - c) + turned, w1);
        out[2 * stride] = Times((a + c) - (b + d), w2);
        out[3 * stride] = Times((a - c) - turned, w3);
      }
    }
  }

  // Terms r and radix - r have conjugate coefficients, so they are taken in pairs.
  void OddRadix(int radix, const Complex128* from, Complex128* to) const {
    const int64_t gap = count * stride;
    const int half = radix / 2;
    Complex128 sums[kMaxRadix / 2 + 1], differences[kMaxRadix / 2 + 1];
    for (int64_t j = 0; j < gap; j += stride) {
      for (int64_t q = j; q < j + stride; ++q) {
        Complex128* out = to + (radix - 1) * j + q;
        Complex128 total = from[q];
        for (int r = 1; r <= half; ++r) {
          const Complex128 a = from[q + r * gap], b = from[q + (radix - r) * gap];
          sums[r] = a + b;
          differences[r] = TimesMinusI(a - b);
          total += sums[r];
        }
        out[0] = total;
        for (int k = 1; k <= half; ++k) {
          Complex128 even = from[q], odd = 0;
          for (int r = 1, turn = k; r <= half; ++r, turn += turn + k < radix ? k : k - radix) {
            even += sums[r] * roots[turn * gap].real();
            odd -= differences[r] * roots[turn * gap].imag();
          }
          out[k * stride] = Times(even + odd, roots[k * j]);
          out[(radix - k) * stride] = Times(even - odd, roots[(radix - k) * j]);
        }
      }
    }
  }
};

// The forward transform of a length that has only small factors.
void Butterflies(const AlignedArray<Complex128>& roots, Complex128* data, Complex128* scratch) {
  Complex128* from = data;
  Complex128* to = scratch;
  for (Pass pass{roots.size(), 1, roots.data()}; pass.count > 1; std::swap(from, to)) {
    const int radix = NextRadix(pass.count);
    pass.count /= radix;
    if (radix == 4) {
      pass.Radix4(from, to);
    } else if (radix == 2) {
      pass.Radix2(from, to);
    } else {
      pass.OddRadix(radix, from, to);
    }
    pass.stride *= radix;
  }
  if (from != data) std::copy_n(from, roots.size(), data);
}

}  // namespace

double FftCost(int64_t length) {
  return static_cast<double>(length) * 4 * (2 + std::log2(static_cast<double>(length)));
}

FftPlan::FftPlan(int64_t length) : length_(length) {
  if (HasOnlySmallFactors(length)) {
    roots_ = Roots(length, length);
    return;
  }
  const auto padded = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(2 * length - 1)));
  roots_ = Roots(padded, padded);
  chirp_ = AlignedArray<Complex128>(length);
  filter_spectrum_ = AlignedArray<Complex128>(padded);
  std::fill_n(filter_spectrum_.data(), padded, Complex128());
  for (int64_t k = 0, square = 0; k < length; square = (square + 2 * k + 1) % (2 * length), ++k) {
    chirp_[k] = Root(square, 2 * length);
    filter_spectrum_[k] = std::conj(chirp_[k]) / static_cast<double>(padded);
    filter_spectrum_[(padded - k) % padded] = filter_spectrum_[k];
  }
  const AlignedArray<Complex128> scratch(padded);
  Butterflies(roots_, filter_spectrum_.data(), scratch.data());
}

void FftPlan::Forward(Complex128* data, Complex128* scratch) const {
  if (!chirp_.data()) return Butterflies(roots_, data, scratch);
  const int64_t padded = roots_.size();
  Complex128* work = scratch + padded;
  for (int64_t k = 0; k < length_; ++k) work[k] = Times(data[k], chirp_[k]);
  std::fill(work + length_, work + padded, Complex128());
  Butterflies(roots_, work, scratch);
  // Conjugating on both sides turns the second transform into an inverse one.
  for (int64_t k = 0; k < padded; ++k) work[k] = std::conj(Times(work[k], filter_spectrum_[k]));
  Butterflies(roots_, work, scratch);
  for (int64_t k = 0; k < length_; ++k) data[k] = Times(std::conj(work[k]), chirp_[k]);
}

void FftPlan::Inverse(Complex128* data, Complex128* scratch) const {
  Forward(data, scratch);
  std::reverse(data + 1, data + length_);
  const double scale = 1 / static_cast<double>(length_);
  for (int64_t k = 0; k < length_; ++k) data[k] *= scale;
}

RealFftPlan::RealFftPlan(int64_t length)
    : length_(length),
      plan_(length % 2 == 0 ? length / 2 : length),
      roots_(Roots(length / 4 + 1, length)) {}

void RealFftPlan::Forward(const double* signal, Complex128* spectrum, Complex128* scratch) const {
  const int64_t half = length_ / 2;
  if (length_ % 2 != 0) {
    std::copy_n(signal, length_, scratch);
    plan_.Forward(scratch, scratch + length_);
    std::copy_n(scratch, half + 1, spectrum);
    return;
  }
  // The even and the odd samples go through one transform, and are told apart by symmetry.
  for (int64_t k = 0; k < half; ++k) spectrum[k] = {signal[2 * k], signal[2 * k + 1]};
  plan_.Forward(spectrum, scratch);
  spectrum[half] = spectrum[0];
  for (int64_t k = 0; k <= half / 2; ++k) {
    const Complex128 a = 0.5 * spectrum[k], b = 0.5 * std::conj(spectrum[half - k]);
    const Complex128 even = a + b, odd = Times(TimesMinusI(a - b), roots_[k]);
    spectrum[half - k] = std::conj(even - odd);
    spectrum[k] = even + odd;
  }
}

}  // namespace tfcore
