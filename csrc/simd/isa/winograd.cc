// The transforms of F(4, 3), applied down the columns and then along the rows.
//
// They interpolate at 0, a, -a, b, -b and infinity. Points of about reciprocal size round several
// times better than the usual 1 and 2, and these two keep the data's coefficients exact.
#include "simd/winograd.h"

#include "simd/isa/sums.h"

namespace tfcore::simd::TFCORE_ISA {
namespace {

constexpr float kA = 0.625f;
constexpr float kB = 1.5f;
constexpr float kA2 = kA * kA;
constexpr float kB2 = kB * kB;
constexpr int kStep = kLanes<float>;

TFCORE_INLINE VecF Axpy(float scale, VecF x, VecF y) { return Fma(Splat(scale), x, y); }

// The filter's polynomial at each point, over the product of that point's distances to the others.
TFCORE_INLINE void FilterLine(const VecF (&g)[3], VecF (&out)[6]) {
  constexpr float kScaleA = 1 / (2 * kA2 * (kA2 - kB2));
  constexpr float kScaleB = 1 / (2 * kB2 * (kB2 - kA2));
  const VecF even_a = Axpy(kA2, g[2], g[0]);
  const VecF even_b = Axpy(kB2, g[2], g[0]);
  out[0] = g[0] * (1 / (kA2 * kB2));
  out[1] = Axpy(kA, g[1], even_a) * kScaleA;
  out[2] = Axpy(-kA, g[1], even_a) * kScaleA;
  out[3] = Axpy(kB, g[1], even_b) * kScaleB;
  out[4] = Axpy(-kB, g[1], even_b) * kScaleB;
  out[5] = g[2];
}

// Each point takes the coefficients of the polynomial that is zero at the other finite points.
TFCORE_INLINE void InputLine(const VecF (&d)[6], VecF (&out)[6]) {
  const VecF even_a = Axpy(-kB2, d[2], d[4]);
  const VecF odd_a = Axpy(-kB2, d[1], d[3]);
  const VecF even_b = Axpy(-kA2, d[2], d[4]);
  const VecF odd_b = Axpy(-kA2, d[1], d[3]);
  out[0] = Axpy(kA2 * kB2, d[0], Axpy(-kA2, d[2], even_a));
  out[1] = Axpy(kA, odd_a, even_a);
  out[2] = Axpy(-kA, odd_a, even_a);
  out[3] = Axpy(kB, odd_b, even_b);
  out[4] = Axpy(-kB, odd_b, even_b);
  out[5] = Axpy(-kA2, odd_a, Axpy(-kB2, d[3], d[5]));
}

// Output i weighs each point by its i-th power.
TFCORE_INLINE void OutputLine(const VecF (&m)[6], VecF (&out)[4]) {
  const VecF sum_a = m[1] + m[2];
  const VecF difference_a = m[1] - m[2];
  const VecF sum_b = m[3] + m[4];
  const VecF difference_b = m[3] - m[4];
  out[0] = m[0] + sum_a + sum_b;
  out[1] = Axpy(kA, difference_a, kB * difference_b);
  out[2] = Axpy(kA2, sum_a, kB2 * sum_b);
  out[3] = Axpy(kA2 * kA, difference_a, Axpy(kB2 * kB, difference_b, m[5]));
}

// Maps the square that read(i, j) gives to the one that write(i, j, value) takes.
template <int kIn, int kOut, void (&kLine)(const VecF (&)[kIn], VecF (&)[kOut]), typename Read,
          typename Write>
TFCORE_INLINE void TransformSquare(Read read, Write write) {
  VecF halfway[kOut][kIn];
  VecF in[kIn];
  VecF out[kOut];
  for (int j = 0; j < kIn; ++j) {
    TFCORE_UNROLL
    for (int i = 0; i < kIn; ++i) in[i] = read(i, j);
    kLine(in, out);
    TFCORE_UNROLL
    for (int i = 0; i < kOut; ++i) halfway[i][j] = out[i];
  }
  for (int i = 0; i < kOut; ++i) {
    kLine(halfway[i], out);
    TFCORE_UNROLL
    for (int j = 0; j < kOut; ++j) write(i, j, out[j]);
  }
}

[[gnu::flatten]] void TransformFilter(const float* taps, float* points, int64_t stride,
                                      int64_t count) {
  for (int64_t c = 0; c < count; c += kStep) {
    TransformSquare<3, 6, FilterLine>(
        [=](int i, int j) { return Load(taps + (i * 3 + j) * stride + c); },
        [=](int i, int j, VecF v) { Store(points + (i * 6 + j) * stride + c, v); });
  }
}

[[gnu::flatten]] void TransformInput(const float* const* pixels, int64_t channels, float* points,
                                     int64_t stride) {
  int64_t c = 0;
  const auto write = [&](int i, int j, VecF v) { Store(points + (i * 6 + j) * stride + c, v); };
  for (; c + kStep <= channels; c += kStep) {
    TransformSquare<6, 6, InputLine>([=](int i, int j) { return Load(pixels[i * 6 + j] + c); },
                                     write);
  }
  if (c == channels) return;
  TransformSquare<6, 6, InputLine>(
      [=](int i, int j) { return LoadPartial(pixels[i * 6 + j] + c, channels - c); }, write);
}

[[gnu::flatten]] bool TransformOutput(const float* points, int64_t stride, int64_t channels,
                                      int64_t rows, int64_t columns, int64_t width,
                                      const Output<float>& destination) {
  const Output<float> out = destination;
  const Clamp<float> clamp(out.activation);
  VecF poison{};  // Stays zero unless it meets an infinity or a NaN.
  for (int64_t c = 0; c < channels; c += kStep) {
    const int64_t count = LanesLeft<float>(channels - c);
    const VecF bias = out.bias ? LoadPartial(out.bias + c, count) : VecF{};
    VecF total{};
    TransformSquare<6, 4, OutputLine>(
        [=](int i, int j) { return Load(points + (i * 6 + j) * stride + c); },
        [&](int i, int j, VecF v) {
          if (i >= rows || j >= columns) return;
          total += v;
          if (count < kStep) return WritePartial(out, i * width + j, c, v, count);
          const int64_t at = (i * width + j) * out.stride + c;
          v += bias;
          Store(out.data + at, clamp(out.residual ? v + Load(out.residual + at) : v));
        });
    poison += Iota<float>() < static_cast<float>(count) ? total * 0.0f : VecF{};
  }
  for (int64_t i = 0; i < rows; ++i) ActivateUnclamped(out.At(i * width, 0), columns, channels);
  return !AnyLane(IsNan(poison));
}

}  // namespace

constinit const WinogradKernels kWinogradKernels = {TransformFilter, TransformInput,
                                                    TransformOutput};

}  // namespace tfcore::simd::TFCORE_ISA
