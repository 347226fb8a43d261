#include "simd/elementwise.h"

#include "simd/vec_special.h"

namespace tfcore::simd::TFCORE_ISA {
namespace {

// How the loops move one kind of operand between memory and vectors.
template <typename T>
struct Plain {
  using Element = T;
  static constexpr int kWidth = kLanes<T>;
  TFCORE_INLINE static Vec<T> Read(const T* from) { return Load(from); }
  TFCORE_INLINE static Vec<T> Read(const T* from, int64_t count) {
    return LoadPartial(from, count);
  }
  TFCORE_INLINE static void Write(T* to, Vec<T> v) { Store(to, v); }
  TFCORE_INLINE static void Write(T* to, Vec<T> v, int64_t count) { StorePartial(to, v, count); }
};
using Floats = Plain<float>;
using Bytes = Plain<uint8_t>;

// Bools in memory, and in registers masks that line up with floats.
struct Masks {
  using Element = uint8_t;
  static constexpr int kWidth = kLanes<float>;

  TFCORE_INLINE static VecI Read(const uint8_t* from) {
#if defined(TFCORE_ISA_AVX512)
    return BitCast<VecI>(_mm512_maskz_cvtepu8_epi32(0xFFFF, _mm_loadu_epi8(from))) != 0;
#elif defined(TFCORE_ISA_AVX2)
    return BitCast<VecI>(_mm256_cvtepu8_epi32(_mm_loadu_si64(from))) != 0;
#else
    return VecI{from[0], from[1], from[2], from[3]} != 0;
#endif
  }
  TFCORE_INLINE static VecI Read(const uint8_t* from, int64_t count) {
    uint8_t padded[kLanes<uint8_t>];
    Store(padded, LoadPartial(from, count));
    return Read(padded);
  }
  TFCORE_INLINE static void Write(uint8_t* to, VecI mask) {
    const VecI bits = mask & 1;
#if defined(TFCORE_ISA_AVX512)
    _mm_storeu_epi8(to, _mm512_maskz_cvtepi32_epi8(0xFFFF, BitCast<__m512i>(bits)));
#elif defined(TFCORE_ISA_AVX2)
    const auto words = BitCast<__m256i>(bits);
    const __m128i halves =
        _mm_packs_epi32(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
    _mm_storeu_si64(to, _mm_packs_epi16(halves, halves));
#else
    for (int i = 0; i < kWidth; ++i) to[i] = static_cast<uint8_t>(bits[i]);
#endif
  }
  TFCORE_INLINE static void Write(uint8_t* to, VecI mask, int64_t count) {
    for (int64_t i = 0; i < count; ++i) to[i] = static_cast<uint8_t>(mask[i] & 1);
  }
};

// Reads an input a vector at a time. A repeated one is spread over a buffer that the reader never
// leaves, so that one copy of a loop serves every mix of arrays and scalars.
template <typename Kind>
class Reader {
 public:
  using T = typename Kind::Element;

  TFCORE_INLINE Reader(const void* input, bool repeated, void* buffer)
      : next_(static_cast<const T*>(input)), step_(repeated ? 0 : Kind::kWidth) {
    if (!repeated) return;
    Store(static_cast<T*>(buffer), Splat(*next_));
    next_ = static_cast<const T*>(buffer);
  }
  TFCORE_INLINE auto Next() { return Kind::Read(std::exchange(next_, next_ + step_)); }
  TFCORE_INLINE auto Last(int64_t count) const { return Kind::Read(next_, count); }

 private:
  const T* next_;
  int64_t step_;
};

template <auto kFunction, typename Out, typename... Readers>
TFCORE_INLINE void Apply(typename Out::Element* out, int64_t count, Readers... readers) {
  for (; count >= Out::kWidth; count -= Out::kWidth, out += Out::kWidth) {
    Out::Write(out, kFunction(readers.Next()...));
  }
  if (count > 0) Out::Write(out, kFunction(readers.Last(count)...), count);
}

template <auto kFunction, typename Out, typename... In>
[[gnu::flatten]] void Map(const void* const* inputs, unsigned repeated, void* out, int64_t count) {
  Vec<uint8_t> buffers[sizeof...(In)];
  [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    Apply<kFunction, Out>(static_cast<typename Out::Element*>(out), count,
                          Reader<In>(inputs[kIndex], repeated >> kIndex & 1, &buffers[kIndex])...);
  }(std::index_sequence_for<In...>());
}

template <auto kFunction>
constexpr Loop kUnary = Map<kFunction, Floats, Floats>;
template <auto kFunction>
constexpr Loop kBinary = Map<kFunction, Floats, Floats, Floats>;
template <auto kFunction>
constexpr Loop kTernary = Map<kFunction, Floats, Floats, Floats, Floats>;
template <auto kFunction>
constexpr Loop kComparison = Map<kFunction, Masks, Floats, Floats>;

using VecB = Vec<uint8_t>;

VecF Add(VecF x, VecF y) { return x + y; }
VecF Sub(VecF x, VecF y) { return x - y; }
VecF Mul(VecF x, VecF y) { return x * y; }
VecF Div(VecF x, VecF y) { return x / y; }
VecF DivNoNan(VecF x, VecF y) { return y == 0.0f ? VecF{} : x / y; }
VecF MulNoNan(VecF x, VecF y) { return y == 0.0f ? VecF{} : x * y; }
VecF Xdivy(VecF x, VecF y) { return x == 0.0f ? VecF{} : x / y; }
VecF Copy(VecF x) { return x; }
VecF SquaredDifference(VecF x, VecF y) { return (x - y) * (x - y); }
VecF Clip(VecF x, VecF low, VecF high) { return AtLeast(AtMost(x, high), low); }

VecI Less(VecF x, VecF y) { return x < y; }
VecI LessEqual(VecF x, VecF y) { return x <= y; }
VecI Greater(VecF x, VecF y) { return x > y; }
VecI GreaterEqual(VecF x, VecF y) { return x >= y; }
VecI Equal(VecF x, VecF y) { return x == y; }
VecI NotEqual(VecF x, VecF y) { return x != y; }
VecB And(VecB x, VecB y) { return x & y; }
VecB Or(VecB x, VecB y) { return x | y; }
VecB Not(VecB x) { return x ^ 1; }
VecI Select(VecI condition, VecI x, VecI y) { return condition ? x : y; }

VecF Neg(VecF x) { return -x; }
VecF Sign(VecF x) { return x > 0.0f ? Splat(1.0f) : (x < 0.0f ? Splat(-1.0f) : Abs(x)); }
VecF Square(VecF x) { return x * x; }
VecF Cube(VecF x) { return x * x * x; }
VecF Rsqrt(VecF x) { return 1.0f / Sqrt(x); }
VecF Reciprocal(VecF x) { return 1.0f / x; }
VecF Ceil(VecF x) { return -Floor(-x); }

VecF Relu(VecF x) { return AtLeast(x, VecF{}); }
VecF Relu6(VecF x) { return Clip(x, VecF{}, Splat(6.0f)); }
VecF LeakyRelu(VecF x, VecF alpha) { return x > 0.0f ? x : x * alpha; }
VecF Elu(VecF x) { return x < 0.0f ? Expm1(x) : x; }
VecF Selu(VecF x) {
  return x < 0.0f ? Expm1(x) * static_cast<float>(kSeluSaturation)
                  : x * static_cast<float>(kSeluScale);
}
VecF Softplus(VecF x) { return Relu(x) + Log1p(Exp(-Abs(x))); }
VecF Softsign(VecF x) { return x / (Abs(x) + 1.0f); }

VecF SqrtGrad(VecF y, VecF dy) { return Xdivy(dy, y + y); }
VecF RsqrtGrad(VecF y, VecF dy) { return dy == 0.0f ? VecF{} : (-0.5f * y) * (y * (y * dy)); }
VecF ReciprocalGrad(VecF y, VecF dy) { return MulNoNan(-(y * y), dy); }
VecF EluGrad(VecF dy, VecF y) { return y < 0.0f ? dy * (y + 1.0f) : dy; }
VecF TanhGrad(VecF y, VecF dy) { return dy * Fma(-y, y, Splat(1.0f)); }
VecF SigmoidGrad(VecF y, VecF dy) { return dy * y * (1.0f - y); }
VecF ReluGrad(VecF dy, VecF x) { return dy * (x > 0.0f ? Splat(1.0f) : VecF{}); }
VecF Relu6Grad(VecF dy, VecF x) { return ReluGrad(dy, x < 6.0f ? x : VecF{}); }
VecF LeakyReluGrad(VecF dy, VecF x, VecF alpha) { return x > 0.0f ? dy : dy * alpha; }
VecF SoftplusGrad(VecF dy, VecF x) { return dy * Sigmoid(x); }

// Squares and cubes, as in variances and GELU, are multiplied out.
void Pow(const void* const* inputs, unsigned repeated, void* out, int64_t count) {
  const auto* x = static_cast<const float*>(inputs[0]);
  const auto* y = static_cast<const float*>(inputs[1]);
  const int64_t x_step = repeated & 1 ? 0 : 1, y_step = repeated & 2 ? 0 : 1;
  if (y_step == 0 && *y == 2) return kUnary<Square>(inputs, repeated, out, count);
  if (y_step == 0 && *y == 3) return kUnary<Cube>(inputs, repeated, out, count);
  for (int64_t i = 0; i < count; ++i) {
    static_cast<float*>(out)[i] = __builtin_powf(x[i * x_step], y[i * y_step]);
  }
}

void AddRows(const float* x, int64_t rows, int64_t length, double* totals) {
  typedef float Half __attribute__((vector_size(kVectorBytes / 2)));  // NOLINT(modernize-use-using)
  for (; rows > 0; --rows, x += length) {
    int64_t i = 0;
    for (; i + kLanes<double> <= length; i += kLanes<double>) {
      Half terms;
      __builtin_memcpy(&terms, x + i, sizeof terms);
      Store(totals + i, Load(totals + i) + ConvertLanes<VecD>(terms));
    }
    for (; i < length; ++i) totals[i] += x[i];
  }
}

}  // namespace

constinit const ElementwiseLoops kElementwiseLoops = {
    .add = kBinary<Add>,
    .sub = kBinary<Sub>,
    .mul = kBinary<Mul>,
    .div = kBinary<Div>,
    .div_no_nan = kBinary<DivNoNan>,
    .pow = Pow,
    .maximum = kBinary<Max<VecF>>,
    .minimum = kBinary<Min<VecF>>,
    .squared_difference = kBinary<SquaredDifference>,
    .clip = kTernary<Clip>,
    .less = kComparison<Less>,
    .less_equal = kComparison<LessEqual>,
    .greater = kComparison<Greater>,
    .greater_equal = kComparison<GreaterEqual>,
    .equal = kComparison<Equal>,
    .not_equal = kComparison<NotEqual>,
    .logical_and = Map<And, Bytes, Bytes, Bytes>,
    .logical_or = Map<Or, Bytes, Bytes, Bytes>,
    .logical_not = Map<Not, Bytes, Bytes>,
    .select = Map<Select, Plain<int32_t>, Masks, Plain<int32_t>, Plain<int32_t>>,
    .neg = kUnary<Neg>,
    .abs = kUnary<Abs<VecF>>,
    .sign = kUnary<Sign>,
    .square = kUnary<Square>,
    .sqrt = kUnary<Sqrt>,
    .rsqrt = kUnary<Rsqrt>,
    .reciprocal = kUnary<Reciprocal>,
    .floor = kUnary<Floor>,
    .ceil = kUnary<Ceil>,
    .rint = kUnary<Rint>,
    .exp = kUnary<Exp>,
    .expm1 = kUnary<Expm1>,
    .log = kUnary<Log>,
    .log1p = kUnary<Log1p>,
    .sin = kUnary<Sin>,
    .cos = kUnary<Cos>,
    .erf = kUnary<Erf>,
    .erfc = kUnary<Erfc>,
    .tanh = kUnary<Tanh>,
    .sigmoid = kUnary<Sigmoid>,
    .relu = kUnary<Relu>,
    .relu6 = kUnary<Relu6>,
    .leaky_relu = kBinary<LeakyRelu>,
    .elu = kUnary<Elu>,
    .selu = kUnary<Selu>,
    .softplus = kUnary<Softplus>,
    .softsign = kUnary<Softsign>,
    .mul_no_nan = kBinary<MulNoNan>,
    .xdivy = kBinary<Xdivy>,
    .copy = kUnary<Copy>,
    .sqrt_grad = kBinary<SqrtGrad>,
    .rsqrt_grad = kBinary<RsqrtGrad>,
    .reciprocal_grad = kBinary<ReciprocalGrad>,
    .elu_grad = kBinary<EluGrad>,
    .tanh_grad = kBinary<TanhGrad>,
    .sigmoid_grad = kBinary<SigmoidGrad>,
    .relu_grad = kBinary<ReluGrad>,
    .relu6_grad = kBinary<Relu6Grad>,
    .leaky_relu_grad = kTernary<LeakyReluGrad>,
    .softplus_grad = kBinary<SoftplusGrad>,
    .add_rows = AddRows,
};

}  // namespace tfcore::simd::TFCORE_ISA
