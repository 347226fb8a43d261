#include "ops/reduce/segments.h"

#include <algorithm>

#include "base/thread_pool.h"
#include "core/convert.h"
#include "core/copy.h"

namespace tfcore {
namespace {

// Segment s has rows picks[starts[s]] up to picks[starts[s + 1]]. With no picks, it has the rows
// from starts[s] up to starts[s + 1].
struct Groups {
  std::vector<int64_t> starts;
  std::vector<int64_t> picks;
};

// A counting sort, which keeps the order of the rows within a segment.
Groups GroupRows(const SegmentEntries& entries, int64_t segments) {
  const auto [ids, rows] = entries;
  std::vector<int64_t> starts(segments + 2);
  bool consecutive = rows.empty();
  for (size_t i = 0; i < ids.size(); ++i) {
    TFC_REQUIRE(ids[i] < segments, "segment_ids[", i, "] is ", ids[i], ", but there are only ",
                segments, " segments");
    if (ids[i] >= 0) ++starts[ids[i] + 2];
    consecutive = consecutive && ids[i] >= (i > 0 ? ids[i - 1] : 0);
  }
  for (size_t i = 2; i < starts.size(); ++i) starts[i] += starts[i - 1];
  // Now segment s begins at starts[s + 1], and placing its entries moves that to its end.
  if (consecutive) {
    starts.erase(starts.begin());
    return {std::move(starts)};
  }
  std::vector<int64_t> picks(starts.back());
  for (int64_t i = 0; i < std::ssize(ids); ++i) {
    if (ids[i] >= 0) picks[starts[ids[i] + 1]++] = rows.empty() ? i : rows[i];
  }
  return {std::move(starts), std::move(picks)};
}

}  // namespace

Tensor ReduceSegments(Reduction reduction, const Tensor& data, const SegmentEntries& entries,
                      const Shape& shape, double if_empty) {
  const int64_t segments = shape[0], width = shape.num_elements(1, shape.rank());
  if (width == 0) return {data.dtype(), shape};
  const Reducer reducer = Reducer::For(reduction, data.dtype());
  Tensor result(reducer.dtype, shape);
  const Groups groups = GroupRows(entries, segments);
  const Tensor wide = Convert(data, reducer.dtype);
  const Tensor filler = Convert(Convert(Tensor::Scalar(if_empty), data.dtype()), reducer.dtype);
  const int64_t bytes = reducer.element_bytes;
  const double mean_rows = double(entries.ids.size()) / double(std::max<int64_t>(segments, 1));
  const double cost = (mean_rows + 1) * (reducer.cost * double(width) + 5) + 30;
  ParallelFor(segments, cost, [&](int64_t begin, int64_t end) {
    Reducer::Totals totals;
    for (int64_t segment = begin; segment < end; ++segment) {
      char* out = result.data<char>() + segment * width * bytes;
      const int64_t start = groups.starts[segment], rows = groups.starts[segment + 1] - start;
      if (rows == 0) {
        FillElements(reducer.dtype, filler.data(), out, width);
        continue;
      }
      const int64_t* picks = groups.picks.empty() ? nullptr : &groups.picks[start];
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
