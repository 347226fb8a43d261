#include "simd/reduce.h"

#include "simd/vec_special.h"

namespace tfcore::simd::TFCORE_ISA {
namespace {

// Reads kLanes<double> floats.
TFCORE_INLINE VecD LoadAsDoubles(const float* x) {
#if defined(TFCORE_ISA_AVX512)
  return _mm512_maskz_cvtps_pd(0xFF, _mm256_loadu_ps(x));
#elif defined(TFCORE_ISA_AVX2)
  return _mm256_cvtps_pd(_mm_loadu_ps(x));
#else
  return VecD{x[0], x[1]};
#endif
}

// A reduction says how to read floats as totals, and how to combine two totals or vectors of them.
template <bool kSquares>
struct Sum {
  using Total = double;
  static constexpr Total kIdentity = 0;
  TFCORE_INLINE static VecD Read(const float* x) {
    const VecD v = LoadAsDoubles(x);
    return kSquares ? v * v : v;
  }
  TFCORE_INLINE static VecD Read(const float* x, int64_t count) {
    float padded[kLanes<float>];
    Store(padded, LoadPartial(x, count));
    return Read(padded);
  }
  TFCORE_INLINE static double ReadOne(float x) { return kSquares ? double{x} * x : x; }
  TFCORE_INLINE static auto Combine(auto a, auto b) { return a + b; }
};

template <bool kLargest>
struct Extreme {
  using Total = float;
  static constexpr Total kIdentity = kLargest ? -kInfinity : kInfinity;
  TFCORE_INLINE static VecF Read(const float* x) { return Load(x); }
  TFCORE_INLINE static VecF Read(const float* x, int64_t count) {
    return LoadPartial(x, count, kIdentity);
  }
  TFCORE_INLINE static float ReadOne(float x) { return x; }
  TFCORE_INLINE static auto Combine(auto a, auto b) { return kLargest ? Max(a, b) : Min(a, b); }
};

// For Softmax, which passes a NaN on by other means.
struct LargestNumber : Extreme<true> {
  TFCORE_INLINE static VecF Combine(VecF a, VecF b) { return AtLeast(a, b); }
};

template <typename Op>
TFCORE_INLINE typename Op::Total FoldRow(const float* x, int64_t length) {
  constexpr int64_t kWidth = kLanes<typename Op::Total>;
  auto a = Splat(Op::kIdentity);
  int64_t i = 0;
  if (length >= 4 * kWidth) {
    auto b = a, c = a, d = a;
    for (; i + 4 * kWidth <= length; i += 4 * kWidth) {
      a = Op::Combine(a, Op::Read(x + i));
      b = Op::Combine(b, Op::Read(x + i + kWidth));
      c = Op::Combine(c, Op::Read(x + i + 2 * kWidth));
      d = Op::Combine(d, Op::Read(x + i + 3 * kWidth));
    }
    a = Op::Combine(Op::Combine(a, b), Op::Combine(c, d));
  }
  for (; i + kWidth <= length; i += kWidth) a = Op::Combine(a, Op::Read(x + i));
  if (i < length) a = Op::Combine(a, Op::Read(x + i, length - i));
  return ReduceLanes(a, [](auto left, auto right) { return Op::Combine(left, right); });
}

template <typename Op>
void FoldRows(const void* data, int64_t rows, int64_t length, void* out) {
  constexpr int64_t kWorthVectors = 6;
  const auto* x = static_cast<const float*>(data);
  auto* totals = static_cast<typename Op::Total*>(out);
  for (int64_t row = 0; row < rows; ++row, x += length) {
    if (length >= kWorthVectors) {
      totals[row] = FoldRow<Op>(x, length);
      continue;
    }
    auto total = Op::ReadOne(x[0]);
    for (int64_t i = 1; i < length; ++i) total = Op::Combine(total, Op::ReadOne(x[i]));
    totals[row] = total;
  }
}

// Combines a few rows into `totals`, which holds nothing yet if they are the first.
template <typename Op, typename... Rows>
TFCORE_INLINE void Accumulate(typename Op::Total* totals, int64_t columns, bool first,
                              const Rows*... rows) {
  constexpr int64_t kWidth = kLanes<typename Op::Total>;
  int64_t i = 0;
  for (; i + kWidth <= columns; i += kWidth) {
    auto total = first ? Splat(Op::kIdentity) : Load(totals + i);
    ((total = Op::Combine(total, Op::Read(rows + i))), ...);
    Store(totals + i, total);
  }
  if (const int64_t rest = columns - i) {
    auto total = first ? Splat(Op::kIdentity) : LoadPartial(totals + i, rest);
    ((total = Op::Combine(total, Op::Read(rows + i, rest))), ...);
    StorePartial(totals + i, total, rest);
  }
}

template <typename Op>
void FoldColumns(const void* x, const int64_t* picks, int64_t rows, int64_t stride, int64_t columns,
                 void* totals) {
  const auto row = [=](int64_t i) {
    return static_cast<const float*>(x) + (picks ? picks[i] : i) * stride;
  };
  auto* out = static_cast<typename Op::Total*>(totals);
  int64_t i = 0;
  for (; i + 4 <= rows; i += 4) {
    Accumulate<Op>(out, columns, i == 0, row(i), row(i + 1), row(i + 2), row(i + 3));
  }
  for (; i < rows; ++i) Accumulate<Op>(out, columns, i == 0, row(i));
}

template <typename Op>
constexpr Folds kFolds = {FoldRows<Op>, FoldColumns<Op>};

template <bool kLargest>
int32_t ArgExtreme(const float* x, int32_t length) {
  using Op = Extreme<kLargest>;
  constexpr int32_t kWidth = kLanes<float>;
  VecF best = Splat(Op::kIdentity);
  VecI position = Iota<int32_t>(), best_position{};
  const auto consider = [&](VecF v) {
    best_position = (kLargest ? v > best : v < best) ? position : best_position;
    best = kLargest ? AtLeast(best, v) : AtMost(best, v);
    position += kWidth;
  };
  for (; length >= kWidth; length -= kWidth, x += kWidth) consider(Load(x));
  if (length > 0) consider(Op::Read(x, length));
  const float extreme = kLargest ? ReduceMax(best) : ReduceMin(best);
  return ReduceMin(best == extreme ? best_position : Splat(INT32_MAX));
}

// The sum of exp(x - shift), whose terms go to `terms` if kKeep. Lanes add up short stretches in
// float32, so that the error does not grow with the length.
template <bool kKeep>
TFCORE_INLINE double SumOfExp(const float* x, int64_t length, float shift, float* terms) {
  constexpr int64_t kWidth = kLanes<float>, kStretch = 64 * kWidth;
  double total = 0;
  for (int64_t i = 0; i < length;) {
    const int64_t end = length - i < kStretch ? length : i + kStretch;
    VecF sum{};
    for (; i + kWidth <= end; i += kWidth) {
      const VecF term = Exp(Load(x + i) - shift);
      if (kKeep) Store(terms + i, term);
      sum += term;
    }
    if (i < end) {
      const VecF term = Exp(LoadPartial(x + i, end - i, -kInfinity) - shift);
      if (kKeep) StorePartial(terms + i, term, end - i);
      sum += term;
      i = end;
    }
    total += ReduceSum(sum);
  }
  return total;
}

template <typename Function>
TFCORE_INLINE void MapRow(const float* x, int64_t length, float* y, Function function) {
  int64_t i = 0;
  for (; i + kLanes<float> <= length; i += kLanes<float>) Store(y + i, function(Load(x + i)));
  if (i < length) StorePartial(y + i, function(LoadPartial(x + i, length - i)), length - i);
}

constexpr int64_t kNarrowRow = 16;

// For rows up to kNarrowRow long. Each lane takes a row of its own.
template <bool kLog>
void NarrowSoftmax(const float* x, int64_t rows, int64_t length, float* y) {
  constexpr int64_t kWidth = kLanes<float>;
  alignas(kVectorBytes) float columns[kNarrowRow][kWidth];
  for (; rows > 0; rows -= kWidth, x += kWidth * length, y += kWidth * length) {
    const int64_t batch = rows < kWidth ? rows : kWidth;
    for (int64_t i = 0; i < length; ++i) {
      Store(columns[i], VecF{});
      for (int64_t row = 0; row < batch; ++row) columns[i][row] = x[row * length + i];
    }
    VecF largest = Load(columns[0]), total{};
    for (int64_t i = 1; i < length; ++i) largest = AtLeast(largest, Load(columns[i]));
    for (int64_t i = 0; i < length; ++i) {
      const VecF shifted = Load(columns[i]) - largest, term = Exp(shifted);
      Store(columns[i], kLog ? shifted : term);
      total += term;
    }
    const VecF norm = kLog ? Log(total) : 1.0f / total;
    for (int64_t i = 0; i < length; ++i) {
      Store(columns[i], kLog ? Load(columns[i]) - norm : Load(columns[i]) * norm);
      for (int64_t row = 0; row < batch; ++row) y[row * length + i] = columns[i][row];
    }
  }
}

// Each step of a row waits for the one before. Taking short rows through each step in a batch lets
// the CPU overlap them.
template <bool kLog>
void Softmax(const float* x, int64_t rows, int64_t length, float* y) {
  if (length <= kNarrowRow) return NarrowSoftmax<kLog>(x, rows, length, y);
  constexpr int64_t kMaxBatch = 16;
  float largest[kMaxBatch], total[kMaxBatch];
  while (rows > 0) {
    const int64_t batch = length > 128 ? 1 : (rows < kMaxBatch ? rows : kMaxBatch);
    for (int64_t i = 0; i < batch; ++i) largest[i] = FoldRow<LargestNumber>(x + i * length, length);
    for (int64_t i = 0; i < batch; ++i) {
      total[i] =
          static_cast<float>(SumOfExp<!kLog>(x + i * length, length, largest[i], y + i * length));
    }
    for (int64_t i = 0; i < batch; ++i, x += length, y += length) {
      if constexpr (kLog) {
        const float shift = largest[i], log_total = __builtin_logf(total[i]);
        MapRow(x, length, y, [=](VecF v) { return (v - shift) - log_total; });
      } else {
        const float scale = 1 / total[i];
        MapRow(y, length, y, [=](VecF v) { return v * scale; });
      }
    }
    rows -= batch;
  }
}

}  // namespace

constinit const ReduceLoops kReduceLoops = {
    .sum = kFolds<Sum<false>>,
    .sum_of_squares = kFolds<Sum<true>>,
    .max = kFolds<Extreme<true>>,
    .min = kFolds<Extreme<false>>,
    .arg_max = ArgExtreme<true>,
    .arg_min = ArgExtreme<false>,
    .softmax = Softmax<false>,
    .log_softmax = Softmax<true>,
};

}  // namespace tfcore::simd::TFCORE_ISA
