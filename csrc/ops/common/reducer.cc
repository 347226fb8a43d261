#include "ops/common/reducer.h"

#include <cmath>

#include "base/allocator.h"
#include "core/dispatch.h"
#include "ops/common/wider_type.h"

namespace tfcore {
namespace {

// A step of a fold: Lift makes a total of one element, and Combine joins two totals.
struct Step {
  template <typename Total, typename T>
  static Total Lift(T x) {
    return x;
  }
};
struct Plus : Step {
  static auto Combine(auto a, auto b) { return a + b; }
};
struct Times : Step {
  static auto Combine(auto a, auto b) { return a * b; }
};
// NaN wins in these two.
struct Larger : Step {
  static auto Combine(auto a, auto b) { return a > b || a != a ? a : b; }
};
struct Smaller : Step {
  static auto Combine(auto a, auto b) { return a < b || a != a ? a : b; }
};
struct PlusSquare : Plus {
  template <typename Total, typename T>
  static Total Lift(T x) {
    return std::norm(x);
  }
};

template <typename Op, typename T, typename Total>
void FoldRows(const void* data, int64_t rows, int64_t length, void* totals) {
  const T* x = static_cast<const T*>(data);
  const auto read = [&x](int64_t i) { return Op::template Lift<Total>(x[i]); };
  for (int64_t row = 0; row < rows; ++row, x += length) {
    Total total = read(0);
    int64_t i = 1;
    for (; i + 4 <= length; i += 4) {
      total = Op::Combine(total, Op::Combine(Op::Combine(read(i), read(i + 1)),
                                             Op::Combine(read(i + 2), read(i + 3))));
    }
    for (; i < length; ++i) total = Op::Combine(total, read(i));
    static_cast<Total*>(totals)[row] = total;
  }
}

template <typename Op, typename T, typename Total>
void FoldColumns(const void* data, const int64_t* picks, int64_t rows, int64_t stride,
                 int64_t columns, void* out) {
  auto* totals = static_cast<Total*>(out);
  for (int64_t row = 0; row < rows; ++row) {
    const T* x = static_cast<const T*>(data) + (picks ? picks[row] : row) * stride;
    for (int64_t i = 0; i < columns; ++i) {
      const auto value = Op::template Lift<Total>(x[i]);
      totals[i] = row == 0 ? value : Op::Combine(totals[i], value);
    }
  }
}

template <typename Op, typename T, typename Total>
constexpr simd::Folds kFolds = {FoldRows<Op, T, Total>, FoldColumns<Op, T, Total>};

constexpr auto kAsIs = [](auto total, int64_t) { return total; };
constexpr auto kOverCount = []<typename Total>(Total total, int64_t count) {
  if constexpr (kIsComplex<Total>) {
    return total / static_cast<double>(count);
  } else {
    return total / static_cast<Total>(count);
  }
};
constexpr auto kOverSqrtCount = [](double total, int64_t count) {
  return total / std::sqrt(static_cast<double>(count));
};
constexpr auto kRoot = [](double total, int64_t) { return std::sqrt(total); };
constexpr auto kHalved = [](double total, int64_t) { return total / 2; };

template <auto kResult, typename T, typename Total>
void Finish(const void* totals, int64_t size, int64_t count, void* results) {
  for (int64_t i = 0; i < size; ++i) {
    static_cast<T*>(results)[i] = T(kResult(static_cast<const Total*>(totals)[i], count));
  }
}

// The type that a step keeps its totals in.
template <typename Op, typename T>
auto TotalOf() {
  if constexpr (std::is_same_v<Op, Larger> || std::is_same_v<Op, Smaller>) {
    return T();
  } else if constexpr (std::is_same_v<Op, PlusSquare> || std::is_same_v<T, float>) {
    return double();
  } else if constexpr (std::is_same_v<Op, Plus> && std::is_integral_v<T>) {
    return std::conditional_t<sizeof(T) == 4, int64_t, __int128>();
  } else {
    return T();
  }
}

using VectorFolds = simd::Folds simd::ReduceLoops::*;

template <typename Op, auto kResult, TypeSet kTypes, VectorFolds kVector = nullptr>
Reducer Build(DType dtype) {
  return Dispatch<kTypes>(FirstWideEnough(dtype, kTypes), []<typename T>() {
    using Total = decltype(TotalOf<Op, T>());
    using Join = std::conditional_t<std::is_same_v<Op, PlusSquare>, Plus, Op>;
    Reducer reducer = {.dtype = kDTypeOf<T>,
                       .element_bytes = sizeof(T),
                       .total_bytes = sizeof(Total),
                       .cost = 1.5,
                       .fold_totals = kFolds<Join, Total, Total>,
                       .finish = Finish<kResult, T, Total>};
    if constexpr (kVector != nullptr && std::is_same_v<T, float>) {
      reducer.fold_elements = TFCORE_ISA_TABLE(kReduceLoops).*kVector;
      reducer.cost = 0.3;
    } else {
      reducer.fold_elements = kFolds<Op, T, Total>;
    }
    return reducer;
  });
}

}  // namespace

Reducer Reducer::For(Reduction reduction, DType dtype) {
  using simd::ReduceLoops;
  constexpr TypeSet kReals = kFloatTypes | kIndexTypes | DType::kUInt64;
  constexpr TypeSet kNumbers = kReals | DType::kComplex128;
  switch (reduction) {
    case Reduction::kSum:
      return Build<Plus, kAsIs, kNumbers, &ReduceLoops::sum>(dtype);
    case Reduction::kMean:
      return Build<Plus, kOverCount, kNumbers, &ReduceLoops::sum>(dtype);
    case Reduction::kSumOverSqrtN:
      return Build<Plus, kOverSqrtCount, kFloatTypes, &ReduceLoops::sum>(dtype);
    case Reduction::kProd:
      return Build<Times, kAsIs, kNumbers>(dtype);
    case Reduction::kMax:
      return Build<Larger, kAsIs, kReals | DType::kBool, &ReduceLoops::max>(dtype);
    case Reduction::kMin:
      return Build<Smaller, kAsIs, kReals | DType::kBool, &ReduceLoops::min>(dtype);
    case Reduction::kNorm:
      return Build<PlusSquare, kRoot, kFloatTypes | DType::kComplex128,
                   &ReduceLoops::sum_of_squares>(kIntegerTypes.Has(dtype) ? DType::kFloat64
                                                                          : dtype);
    case Reduction::kHalfSumOfSquares:
      break;
  }
  return Build<PlusSquare, kHalved, kFloatTypes, &ReduceLoops::sum_of_squares>(dtype);
}

Reducer Reducer::OfTotals() const {
  Reducer next = *this;
  next.element_bytes = total_bytes;
  next.fold_elements = fold_totals;
  next.cost = 1.5;
  return next;
}

void Reducer::Fold(const char* x, const int64_t* picks, int64_t rows, int64_t stride,
                   int64_t columns, char* totals) const {
  constexpr int64_t kMaxRun = 16384;
  constexpr int64_t kGroup = 16;
  const int64_t row_bytes = stride * element_bytes;
  if (rows > kMaxRun) {
    const int64_t half = rows / 2;
    const AlignedArray<char> halves(2 * columns * total_bytes);
    Fold(x, picks, half, stride, columns, halves.data());
    Fold(picks ? x : x + half * row_bytes, picks ? picks + half : nullptr, rows - half, stride,
         columns, halves.data() + columns * total_bytes);
    fold_totals.columns(halves.data(), nullptr, 2, columns, columns, totals);
  } else if (!picks && stride == 1) {
    fold_elements.rows(x, 1, rows, totals);
  } else if (!picks && stride == columns && columns < kGroup && rows >= 8 * kGroup) {
    // Read each group of narrow rows as one wide row, and the rows left over as another.
    const int64_t width = kGroup * columns, rest = rows % kGroup;
    const AlignedArray<char> wide(2 * width * total_bytes);
    fold_elements.columns(x, nullptr, rows / kGroup, width, width, wide.data());
    fold_elements.columns(x + (rows - rest) * row_bytes, nullptr, 1, 0, rest * columns,
                          wide.data() + width * total_bytes);
    fold_totals.columns(wide.data(), nullptr, kGroup + rest, columns, columns, totals);
  } else {
    fold_elements.columns(x, picks, rows, stride, columns, totals);
  }
}

}  // namespace tfcore
