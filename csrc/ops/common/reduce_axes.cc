// Neighbouring reduced axes count as one. Each pass folds the longest of those, in chunks of a
// fixed length, and leaves a smaller array of totals for the next.
#include "ops/common/reduce_axes.h"

#include <algorithm>
#include <limits>

#include "base/allocator.h"
#include "base/thread_pool.h"
#include "core/convert.h"
#include "core/copy.h"

namespace tfcore {
namespace {

constexpr int64_t kChunkElements = 16384;
constexpr int64_t kMinChunkRows = 128;

// Takes [outer, length, inner] to [outer, chunks, inner].
struct Pass {
  Pass(const Reducer& reducer, int64_t outer, int64_t length, int64_t inner)
      : reducer(reducer), outer(outer), length(length), inner(inner), chunk(length) {
    if (length > kMinChunkRows && length * inner > kChunkElements) {
      chunk = std::max(kMinChunkRows, kChunkElements / inner);
      chunks = (length + chunk - 1) / chunk;
    }
  }

  // Writes results, for `count` elements each, or totals if `count` is 0.
  void Run(const char* x, char* out, int64_t count, int64_t result_bytes) const {
    const auto emit = [&](int64_t position, int64_t size, auto fold) {
      if (count == 0) return fold(out + position * reducer.total_bytes);
      Reducer::Totals totals;
      fold(totals.bytes);
      reducer.finish(totals.bytes, size, count, out + position * result_bytes);
    };
    if (inner == 1 && chunks == 1) {
      ParallelFor(outer, reducer.cost * double(length) + 8, [&](int64_t begin, int64_t end) {
        for (int64_t row = begin; row < end; row += Reducer::kMaxColumns) {
          const int64_t rows = std::min(Reducer::kMaxColumns, end - row);
          const char* from = x + row * length * reducer.element_bytes;
          emit(row, rows, [&](char* to) { reducer.fold_elements.rows(from, rows, length, to); });
        }
      });
      return;
    }
    const int64_t width = std::min(inner, Reducer::kMaxColumns);
    const int64_t strips = (inner + width - 1) / width;
    const double cost = reducer.cost * double(chunk * width) + 40;
    ParallelFor(outer * chunks * strips, cost, [&](int64_t begin, int64_t end) {
      int64_t line = begin / strips, column = begin % strips * width;
      int64_t plane = line / chunks, row = line % chunks * chunk;
      for (int64_t task = begin; task < end; ++task) {
        const int64_t rows = std::min(chunk, length - row);
        const int64_t columns = std::min(width, inner - column);
        const char* from = x + ((plane * length + row) * inner + column) * reducer.element_bytes;
        emit(line * inner + column, columns,
             [&](char* to) { reducer.Fold(from, nullptr, rows, inner, columns, to); });
        column += columns;
        if (column < inner) continue;
        column = 0;
        ++line;
        row = (row + rows == length) ? 0 : row + rows;
        plane += row == 0;
      }
    });
  }

  const Reducer& reducer;
  int64_t outer, length, inner;
  int64_t chunk, chunks = 1;
};

// Extents of runs of axes: kept ones at even positions, and reduced ones at odd, of which there is
// at least one.
Shape AlternatingRuns(const Shape& shape, const Shape& kept) {
  Shape runs = {1};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) continue;
    if ((kept[axis] == 1) != (runs.rank() % 2 == 0)) runs.Append(1);
    runs[runs.rank() - 1] *= shape[axis];
  }
  return runs.rank() > 1 ? runs : Shape{1, 1, runs[0]};
}

// What a reduction of nothing gives. Converting it to an integer saturates.
double EmptyResult(Reduction reduction, DType dtype) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  switch (reduction) {
    case Reduction::kMean:
      return std::numeric_limits<double>::quiet_NaN();
    case Reduction::kProd:
      return 1;
    case Reduction::kMax:
      return dtype == DType::kBool ? 0 : -kInfinity;
    case Reduction::kMin:
      return kInfinity;
    default:
      return 0;
  }
}

}  // namespace

Tensor ReduceAxes(Reduction reduction, const Tensor& input, const Shape& kept, const Shape& shape) {
  if (input.size() == 0) {
    const Tensor result = Tensor::Scalar(EmptyResult(reduction, input.dtype()));
    return BroadcastTo(Convert(result, input.dtype()), shape);
  }
  const int64_t count = input.size() / shape.num_elements();
  const bool squares = reduction == Reduction::kNorm || reduction == Reduction::kHalfSumOfSquares;
  if (count == 1 && !squares) return input.Reshaped(shape);

  Reducer reducer = Reducer::For(reduction, input.dtype());
  const int64_t result_bytes = reducer.element_bytes;
  const Tensor wide = Convert(input, reducer.dtype);
  Tensor result(reducer.dtype, shape);
  Shape runs = AlternatingRuns(input.shape(), kept);
  AlignedArray<char> totals;
  for (const char* x = wide.data<char>();; x = totals.data()) {
    int longest = 1;
    for (int run = 3; run < runs.rank(); run += 2) {
      if (runs[run] >= runs[longest]) longest = run;
    }
    const Pass pass(reducer, runs.num_elements(0, longest), runs[longest],
                    runs.num_elements(longest + 1, runs.rank()));
    runs[longest] = pass.chunks;
    const int64_t left = pass.outer * pass.chunks * pass.inner;
    if (left == result.size()) {
      pass.Run(x, result.data<char>(), count, result_bytes);
      return result.dtype() == input.dtype() ? std::move(result) : Convert(result, input.dtype());
    }
    AlignedArray<char> next(left * reducer.total_bytes);
    pass.Run(x, next.data(), 0, 0);
    totals = std::move(next);
    reducer = reducer.OfTotals();
  }
}

}  // namespace tfcore
