#include "ops/reduce/segments.h"

#include <algorithm>

#include "base/thread_pool.h"
#include "core/convert.h"
#include "core/copy.h"

namespace tfcore {

// A counting sort, which keeps the order of the rows within a segment.
Segments::Segments(std::span<const int64_t> ids, int64_t count, std::span<const int64_t> rows)
    : count_(count), starts_(CheckedAdd(count, 2)) {
  std::fill_n(starts_.data(), starts_.size(), 0);
  bool consecutive = rows.empty();
  for (size_t i = 0; i < ids.size(); ++i) {
    TFC_REQUIRE(ids[i] < count, "segment_ids[", i, "] is ", ids[i], ", but there are only ", count,
                " segments");
    if (ids[i] >= 0) ++starts_[ids[i] + 2];
    consecutive = consecutive && ids[i] >= (i > 0 ? ids[i - 1] : 0);
  }
  // Now starts_[s + 1] is where segment s begins, and placing its entries moves that to its end.
  for (int64_t i = 2; i < starts_.size(); ++i) starts_[i] += starts_[i - 1];
  if (consecutive) {
    std::copy_n(starts_.data() + 1, count + 1, starts_.data());
    return;
  }
  picks_.resize(starts_[count + 1]);
  for (size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] >= 0) picks_[starts_[ids[i] + 1]++] = rows.empty() ? int64_t(i) : rows[i];
  }
}

Tensor Segments::Reduce(Reduction reduction, const Tensor& data, const Shape& shape,
                        double if_empty) const {
  const Reducer reducer = Reducer::For(reduction, data.dtype());
  Tensor result(reducer.dtype, shape);
  if (result.size() == 0) return {data.dtype(), shape};
  const Tensor wide = Convert(data, reducer.dtype);
  const Tensor filler = Convert(Convert(Tensor::Scalar(if_empty), data.dtype()), reducer.dtype);
  const int64_t width = result.size() / count_, bytes = reducer.element_bytes;
  const double mean_rows = static_cast<double>(starts_[count_]) / static_cast<double>(count_);
  const double cost = (mean_rows + 1) * (reducer.cost * static_cast<double>(width) + 5) + 30;
  ParallelFor(count_, cost, [&](int64_t begin, int64_t end) {
    Reducer::Totals totals;
    for (int64_t segment = begin; segment < end; ++segment) {
      char* out = result.data<char>() + segment * width * bytes;
      const int64_t start = starts_[segment], rows = SizeOf(segment);
      if (rows == 0) {
        FillElements(reducer.dtype, filler.data(), out, width);
        continue;
      }
      const int64_t* picks = picks_.empty() ? nullptr : picks_.data() + start;
      const char* x = wide.data<char>() + (picks ? 0 : start * width * bytes);
      for (int64_t column = 0; column < width; column += Reducer::kMaxColumns) {
        const int64_t columns = std::min(Reducer::kMaxColumns, width - column);
        reducer.Fold(x + column * bytes, picks, rows, width, columns, totals.bytes);
        reducer.finish(totals.bytes, columns, rows, out + column * bytes);
      }
    }
  });
  return Convert(result, data.dtype());
}

}  // namespace tfcore
