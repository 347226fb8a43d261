// Datasets that group consecutive elements, or take groups apart.
#include <algorithm>

#include "core/copy.h"
#include "ops/common/elements.h"
#include "ops/data/read_ahead.h"

namespace tfcore {
namespace {

using namespace data;

// For each component, the shape to pad to, with -1 for the longest in the batch, and the filler.
struct Padding {
  std::vector<Shape> shapes;
  Element values;
};

Tensor StackPadded(const std::vector<Element>& rows, size_t component, const Shape& wanted,
                   const Tensor& filler) {
  Shape shape = wanted;
  for (const Element& row : rows) {
    const Tensor& tensor = row[component];
    TFC_REQUIRE(tensor.dtype() == filler.dtype() && tensor.rank() == wanted.rank(), "component ",
                component, " is ", tensor, ", and cannot be padded to ", filler.dtype(), wanted);
    for (int axis = 0; axis < wanted.rank(); ++axis) {
      if (wanted[axis] >= 0 && tensor.dim(axis) > wanted[axis]) {
        Fail(Code::kDataLoss, "component ", component, " is ", tensor,
             ", which is larger than the padded shape ", wanted);
      }
      shape[axis] = std::max(shape[axis], tensor.dim(axis));
    }
  }
  Tensor batch = Filled(filler, Shape(shape).Insert(0, std::ssize(rows)));
  const Shape strides = StridesOf(shape);
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    const Tensor& tensor = rows[i][component];
    if (tensor.size() == 0) continue;
    CopyStrided(batch.dtype(), tensor.shape().dims(), tensor.data(),
                StridesOf(tensor.shape()).dims(), ElementAt(batch, i * shape.num_elements()),
                strides.dims());
  }
  return batch;
}

Tensor Stack(const std::vector<Element>& rows, size_t component) {
  const Tensor& first = rows[0][component];
  Tensor batch(first.dtype(), Shape(first.shape()).Insert(0, std::ssize(rows)));
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    const Tensor& tensor = rows[i][component];
    TFC_REQUIRE(tensor.dtype() == first.dtype() && tensor.shape() == first.shape(),
                "Cannot batch tensors with different shapes in component ", component,
                ": the first is ", first, ", and number ", i, " is ", tensor,
                ". padded_batch can make them equal");
    if (first.size() > 0) CopyElements(tensor, 0, batch, i * first.size(), first.size());
  }
  return batch;
}

// Adds elements of `width` components until there are `count`, or the input ends.
void Fill(Ref<Cursor>& cursor, RunEnvironment& run, int64_t count, size_t width,
          std::vector<Element>& rows) {
  for (Element row; std::ssize(rows) < count && Pull(cursor, run, row);) {
    TFC_REQUIRE(row.size() == width, "an element has ", row.size(), " components, not ", width);
    rows.push_back(std::move(row));
  }
}

// Of the groups that start at each multiple of `shift`, and that are whole at `span` elements.
int64_t CountGroups(int64_t size, int64_t span, int64_t shift, bool drops_remainder) {
  if (size < 0) return size;
  const int64_t starts = drops_remainder ? size - span + 1 : size;
  return starts > 0 ? (starts - 1) / shift + 1 : 0;
}

void SetBatches(KernelContext& ctx, const Padding& padding, bool reads_ahead) {
  const Ref<Dataset> input = InputDataset(ctx);
  const int64_t size = InputPositive(ctx, "batch_size");
  const bool drops = InputFlag(ctx, "drop_remainder");
  SetDataset(ctx, CountGroups(input->cardinality, size, size, drops), [=] {
    Ref<Cursor> batches = MakeCursor([=, cursor = input->Begin(), width = input->types.size()](
                                         RunEnvironment& run, Element& out) mutable {
      std::vector<Element> rows;
      Fill(cursor, run, size, width, rows);
      if (rows.empty() || (drops && std::ssize(rows) < size)) return false;
      out.clear();
      for (size_t i = 0; i < width; ++i) {
        out.push_back(padding.values.empty()
                          ? Stack(rows, i)
                          : StackPadded(rows, i, padding.shapes[i], padding.values[i]));
      }
      return true;
    });
    return reads_ahead ? ReadAhead(batches, {.capacity = 2}) : batches;
  });
}

void Batch(KernelContext& ctx) { SetBatches(ctx, {}, false); }

void ParallelBatch(KernelContext& ctx) {
  InputParallelism(ctx, "num_parallel_calls");
  SetBatches(ctx, {}, true);
}

void PaddedBatch(KernelContext& ctx) {
  Padding padding{.values = InputList(ctx, "padding_values")};
  for (const Tensor& dims : InputList(ctx, "padded_shapes")) {
    WithRank(dims.shape(), 1, "each padded shape");
    for (const int64_t dim : dims.span<int64_t>()) {
      TFC_REQUIRE(dim >= -1, "a padded shape has the dimension ", dim);
    }
    padding.shapes.emplace_back(dims.span<int64_t>());
  }
  for (const Tensor& value : padding.values) WithRank(value.shape(), 0, "each padding value");
  const size_t width = InputDataset(ctx)->types.size();
  TFC_REQUIRE(padding.shapes.size() == width && padding.values.size() == width, "there are ",
              padding.shapes.size(), " padded shapes and ", padding.values.size(),
              " padding values for ", width, " components");
  SetBatches(ctx, padding, false);
}

Ref<Cursor> BeginRows(const Dataset& batches) {
  return MakeCursor([cursor = batches.Begin(), batch = Element(), row = int64_t{0},
                     rows = int64_t{0}](RunEnvironment& run, Element& out) mutable {
    while (row == rows) {
      if (!cursor->Next(run, batch)) return false;
      for (const Tensor& tensor : batch) {
        WithRankAtLeast(tensor.shape(), 1, "each component of a batch");
        MergeDims(tensor.dim(0), batch[0].dim(0), "the components' first dimensions");
      }
      row = 0;
      rows = batch.empty() ? 0 : batch[0].dim(0);
    }
    out.clear();
    for (const Tensor& tensor : batch) out.push_back(tensor.Row(row));
    ++row;
    return true;
  });
}

void Unbatch(KernelContext& ctx) {
  const Ref<Dataset> input = InputDataset(ctx);
  int64_t size = input->cardinality;
  if (size > 0) size = input->batch_size < 0 ? kUnknown : CheckedMul(size, input->batch_size);
  SetDataset(ctx, size, [=] { return BeginRows(*input); });
}

void Rebatch(KernelContext& ctx) {
  const Ref<Dataset> input = InputDataset(ctx);
  const std::vector<int64_t> sizes = ctx.input(1).ToInts();
  TFC_REQUIRE(ctx.input(1).rank() <= 1 && !sizes.empty() &&
                  *std::min_element(sizes.begin(), sizes.end()) > 0,
              "batch_sizes must be a positive number, or a vector of them");
  const bool drops = InputFlag(ctx, "drop_remainder");
  SetDataset(ctx, kUnknown, [=] {
    return MakeCursor([=, cursor = BeginRows(*input), width = input->types.size(),
                       turn = size_t{0}](RunEnvironment& run, Element& out) mutable {
      const int64_t size = sizes[turn++ % sizes.size()];
      std::vector<Element> rows;
      Fill(cursor, run, size, width, rows);
      if (rows.empty() || (drops && std::ssize(rows) < size)) return false;
      out.clear();
      for (size_t i = 0; i < width; ++i) out.push_back(Stack(rows, i));
      return true;
    });
  });
}

void Window(KernelContext& ctx) {
  const Ref<Dataset> input = InputDataset(ctx);
  const int64_t stride = InputPositive(ctx, "stride");
  const int64_t span = CheckedAdd(CheckedMul(InputPositive(ctx, "size") - 1, stride), 1);
  const int64_t shift = InputPositive(ctx, "shift");
  const bool drops = InputFlag(ctx, "drop_remainder");
  SetDataset(ctx, CountGroups(input->cardinality, span, shift, drops), [=] {
    return MakeCursor([=, cursor = input->Begin(), rows = std::vector<Element>(), gap = int64_t{0}](
                          RunEnvironment& run, Element& out) mutable {
      while (gap > 0 && Pull(cursor, run, out)) --gap;
      Fill(cursor, run, span, input->types.size(), rows);
      if (rows.empty() || (drops && std::ssize(rows) < span)) return false;
      out.clear();
      for (size_t i = 0; i < input->types.size(); ++i) {
        std::vector<Element> column;
        for (size_t row = 0; row < rows.size(); row += stride) column.push_back({rows[row][i]});
        out.push_back(ListDataset({input->types[i]}, std::move(column)));
      }
      const int64_t passed = std::min(shift, std::ssize(rows));
      rows.erase(rows.begin(), rows.begin() + passed);
      gap = shift - passed;
      return true;
    });
  });
}

}  // namespace

TFC_KERNELS(data, batch) {
  TFC_KERNEL(BatchDataset, Batch);
  TFC_KERNEL(BatchDatasetV2, Batch);
  TFC_KERNEL(ParallelBatchDataset, ParallelBatch);
  TFC_KERNEL(PaddedBatchDataset, PaddedBatch);
  TFC_KERNEL(PaddedBatchDatasetV2, PaddedBatch);
  TFC_KERNEL(UnbatchDataset, Unbatch);
  TFC_KERNEL(RebatchDatasetV2, Rebatch);
  TFC_KERNEL(WindowDataset, Window);
}

}  // namespace tfcore
