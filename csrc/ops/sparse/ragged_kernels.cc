#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/copy.h"
#include "ops/common/concat.h"
#include "ops/common/elements.h"
#include "ops/common/gather.h"
#include "ops/common/scatter.h"
#include "ops/sparse/sparse_tensor.h"

namespace tfcore {
namespace {

// Row i holds the items [splits[i], splits[i + 1]) of the next level.
using Splits = std::vector<int64_t>;

int64_t NumRows(const Splits& splits) { return std::ssize(splits) - 1; }

int64_t LongestRow(const Splits& splits) {
  int64_t longest = 0;
  for (int64_t row = 0; row < NumRows(splits); ++row) {
    longest = std::max(longest, splits[row + 1] - splits[row]);
  }
  return longest;
}

Splits ReadSplits(const Tensor& tensor) {
  Splits splits = tensor.ToInts();
  TFC_REQUIRE(!splits.empty() && splits[0] == 0 && std::is_sorted(splits.begin(), splits.end()),
              "row splits must start at 0 and never fall, but are [", SummarizeValues(tensor, 10),
              "]");
  return splits;
}

Splits SplitsOfRowIds(const Tensor& ids, int64_t rows) {
  TFC_REQUIRE(rows >= 0, "the number of rows must not be negative, but is ", rows);
  Splits splits = Tensor::Zeros(DType::kInt64, {CheckedAdd(rows, 1)}).ToInts();
  int64_t previous = 0;
  for (const int64_t id : ids.ToInts()) {
    TFC_REQUIRE(id >= previous && id < rows, "row ids must never fall and be in [0, ", rows,
                "), but one is ", id);
    ++splits[id + 1];
    previous = id;
  }
  std::partial_sum(splits.begin(), splits.end(), splits.begin());
  return splits;
}

void CheckNesting(const std::vector<Splits>& levels, const Tensor& values) {
  for (size_t i = 0; i < levels.size(); ++i) {
    const int64_t items = i + 1 < levels.size() ? NumRows(levels[i + 1]) : values.dim(0);
    TFC_REQUIRE(levels[i].back() == items, "row partition ", i, " covers ", levels[i].back(),
                " items, but there are ", items);
  }
}

// The inputs before `values` are row splits.
std::vector<Splits> ReadLevels(const KernelContext& ctx, int values) {
  std::vector<Splits> levels(values);
  for (int i = 0; i < values; ++i) levels[i] = ReadSplits(ctx.input(i));
  CheckNesting(levels, ctx.input(values));
  return levels;
}

template <typename T>
int64_t RangeLength(T start, T limit, T delta) {
  TFC_REQUIRE(delta != 0, "deltas must not hold a zero");
  if (delta > 0 ? limit <= start : limit >= start) return 0;
  if constexpr (std::is_integral_v<T>) {
    const auto distance = static_cast<uint64_t>(delta > 0 ? limit - start : start - limit);
    const uint64_t length = (distance - 1) / static_cast<uint64_t>(delta > 0 ? delta : -delta) + 1;
    TFC_REQUIRE(length <= INT64_MAX, "the range from ", start, " to ", limit, " is too long");
    return static_cast<int64_t>(length);
  } else {
    const T length = std::ceil((limit - start) / delta);
    TFC_REQUIRE(length < 0x1p62, "the range from ", start, " to ", limit, " is too long");
    return static_cast<int64_t>(length);
  }
}

template <typename T>
void RangesOf(KernelContext& ctx) {
  Splits splits(ctx.InferShapes()[0][0]);
  const auto argument = [&](int input, int64_t row) {
    return ctx.input(input).data<T>()[ctx.input(input).rank() == 0 ? 0 : row];
  };
  for (int64_t row = 0; row < NumRows(splits); ++row) {
    const int64_t length = RangeLength(argument(0, row), argument(1, row), argument(2, row));
    splits[row + 1] = CheckedAdd(splits[row], length);
  }
  ctx.set_output(0, Tensor::FromInts(ctx.output_type(0), splits));
  T* values = ctx.Allocate(1, {splits.back()}).data<T>();
  for (int64_t row = 0; row < NumRows(splits); ++row) {
    const T start = argument(0, row);
    const T delta = argument(2, row);
    for (int64_t i = 0; i < splits[row + 1] - splits[row]; ++i) {
      *values++ = start + static_cast<T>(i) * delta;
    }
  }
}

void RaggedRange(KernelContext& ctx) {
  if (ctx.output_type(1) == DType::kInt64) return RangesOf<int64_t>(ctx);
  ctx.output_type(1) == DType::kFloat32 ? RangesOf<float>(ctx) : RangesOf<double>(ctx);
}

void RaggedGather(KernelContext& ctx) {
  ctx.InferShapes();
  const int ragged_rank = ctx.num_inputs() - 2;
  const std::vector<Splits> levels = ReadLevels(ctx, ragged_rank);
  const Tensor& indices = ctx.input(ragged_rank + 1);
  std::vector<int64_t> rows = FlattenIndices({NumRows(levels[0])}, indices, indices.size(), 1);

  // Each axis of the indices but the first becomes a level with rows of one length.
  for (int axis = 1; axis < indices.rank(); ++axis) {
    Splits uniform(indices.shape().num_elements(0, axis) + 1);
    for (int64_t i = 0; i < std::ssize(uniform); ++i) uniform[i] = i * indices.shape()[axis];
    ctx.set_output(axis - 1, Tensor::FromInts(ctx.output_type(0), uniform));
  }
  int output = indices.rank() - 1;  // a scalar index drops the outermost level
  for (const Splits& level : levels) {
    Splits splits(1);
    std::vector<int64_t> items;
    for (const int64_t row : rows) {
      for (int64_t item = level[row]; item < level[row + 1]; ++item) items.push_back(item);
      splits.push_back(std::ssize(items));
    }
    if (output >= 0) ctx.set_output(output, Tensor::FromInts(ctx.output_type(output), splits));
    ++output;
    rows = std::move(items);
  }
  ctx.set_output(output, Take(ctx.input(ragged_rank), 0, rows));
}

void RaggedTensorToSparse(KernelContext& ctx) {
  const Shape indices_shape = ctx.InferShapes()[0];
  const int ragged_rank = ctx.num_inputs() - 1;
  const std::vector<Splits> levels = ReadLevels(ctx, ragged_rank);
  const Tensor& values = ctx.input(ragged_rank);
  Shape shape{NumRows(levels[0])};
  for (const Splits& level : levels) shape.Append(LongestRow(level));
  shape.Append(values.shape().Slice(1));

  Tensor indices(DType::kInt64, indices_shape);
  std::vector<int64_t> rows(ragged_rank);  // at each level, the row that the element is in
  for (int64_t element = 0; element < values.size(); ++element) {
    int64_t* index = indices.data<int64_t>() + element * shape.rank();
    int64_t item = element;
    for (int axis = shape.rank() - 1; axis > ragged_rank; item /= shape[axis--]) {
      index[axis] = item % shape[axis];
    }
    for (int level = ragged_rank - 1; level >= 0; item = rows[level--]) {
      while (levels[level][rows[level] + 1] <= item) ++rows[level];
      index[level + 1] = item - levels[level][rows[level]];
    }
    index[0] = item;
  }
  sparse::SparseTensor{indices, values.Reshaped({values.size()}), shape}.SetOutputs(ctx, 0);
}

std::vector<Splits> ReadPartitions(const KernelContext& ctx) {
  const std::vector<AttrValue>& kinds = ctx.attrs().Get("row_partition_types").as_list();
  std::vector<Splits> levels;
  int64_t rows = 0;
  for (int i = 0; i < std::ssize(kinds); ++i) {
    const std::string& kind = kinds[i].as_string();
    const Tensor& partition = ctx.input(3 + i);
    if (kind == "FIRST_DIM_SIZE") {
      rows = partition.ToInt();
      continue;
    }
    levels.push_back(kind == "ROW_SPLITS" ? ReadSplits(partition)
                                          : SplitsOfRowIds(partition, rows));
    rows = levels.back().back();
  }
  CheckNesting(levels, ctx.input(1));
  return levels;
}

// Rows are padded or cut to the sizes in `shape`; where it has none, to the longest row's.
void RaggedTensorToTensor(KernelContext& ctx) {
  Shape shape = ctx.InferShapes()[0];
  const Tensor& values = ctx.input(1);
  const std::vector<Splits> levels = ReadPartitions(ctx);
  if (shape[0] == kUnknownDim) shape[0] = NumRows(levels[0]);
  for (int axis = 1; axis <= std::ssize(levels); ++axis) {
    if (shape[axis] == kUnknownDim) shape[axis] = LongestRow(levels[axis - 1]);
  }
  const Tensor filler = BroadcastTo(ctx.input(2), values.shape().Slice(1));
  ctx.set_output(0, Exclusive(BroadcastTo(filler, shape)));

  // For each item of a level, its row-major place among the result's axes so far; -1 if it is cut.
  std::vector<int64_t> places(NumRows(levels[0]));
  for (int64_t row = 0; row < std::ssize(places); ++row) places[row] = row < shape[0] ? row : -1;
  for (int axis = 1; axis <= std::ssize(levels); ++axis) {
    const Splits& level = levels[axis - 1];
    std::vector<int64_t> inner(level.back(), -1);
    for (int64_t row = 0; row < NumRows(level); ++row) {
      const int64_t count =
          places[row] < 0 ? 0 : std::min(level[row + 1] - level[row], shape[axis]);
      for (int64_t i = 0; i < count; ++i) inner[level[row] + i] = places[row] * shape[axis] + i;
    }
    places = std::move(inner);
  }
  ScatterRows(ScatterMode::kAssign, ctx.output(0), places, filler.size(), values);
}

// A ragged tensor as one element of a variant tensor, so that a loop or a list can carry it.
struct RaggedValue : Object {
  static constexpr const char* kTypeName = "ragged tensor";
  const char* type_name() const override { return kTypeName; }

  std::vector<Splits> levels;
  Tensor values;
};

void RaggedTensorToVariant(KernelContext& ctx) {
  Tensor& output = ctx.Allocate(0, ctx.InferShapes()[0]);
  const int ragged_rank = ctx.num_inputs() - 1;
  const std::vector<Splits> levels = ReadLevels(ctx, ragged_rank);
  const Tensor& values = ctx.input(ragged_rank);
  for (int64_t row = 0; row < output.size(); ++row) {
    auto item = MakeRef<RaggedValue>();
    if (output.rank() == 0) {
      item->levels = levels;
      item->values = values;
    } else if (levels.empty()) {
      item->values = values.Row(row);
    } else {
      int64_t begin = levels[0][row], end = levels[0][row + 1];
      for (size_t i = 1; i < levels.size(); ++i) {
        Splits& splits = item->levels.emplace_back(&levels[i][begin], &levels[i][end] + 1);
        begin = splits.front();
        end = splits.back();
        for (int64_t& split : splits) split -= begin;
      }
      item->values = values.Rows(begin, end);
    }
    output.data<Ref<Object>>()[row] = std::move(item);
  }
}

// The axes of the variant tensor become the outermost ones of the result.
void RaggedTensorFromVariant(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  const int outer = input.rank(), ragged_rank = ctx.num_outputs() - 1;
  const int64_t declared = ctx.attrs().GetInt("input_ragged_rank");
  const bool stacks = ragged_rank == 0 && outer == 1 && declared <= 0;
  const int inner = stacks ? 0 : ragged_rank - outer;
  TFC_REQUIRE(inner >= 0 && (declared == -1 || declared == inner), "output_ragged_rank (",
              ragged_rank, ") must be input_ragged_rank (", declared, ") plus the input's rank");

  std::vector<Splits> levels(ragged_rank, Splits{0});
  for (int axis = 1; axis < outer; ++axis) {
    const int64_t rows = input.shape().num_elements(0, axis);
    for (int64_t row = 1; row <= rows; ++row) levels[axis - 1].push_back(row * input.dim(axis));
  }
  const DType dtype = ctx.output_type(ragged_rank);
  std::vector<Tensor> parts;
  for (const Ref<Object>& object : input.span<Ref<Object>>()) {
    const RaggedValue& item = ObjectCast<RaggedValue>(object.get());
    TFC_REQUIRE(std::ssize(item.levels) == inner && item.values.dtype() == dtype, "expected ",
                dtype, " values with a ragged rank of ", inner, ", but found ", item.values,
                " with ", item.levels.size());
    parts.push_back(item.values);
    if (outer > 0 && !stacks) {
      Splits& splits = levels[outer - 1];
      splits.push_back(splits.back() + (inner > 0 ? NumRows(item.levels[0]) : item.values.dim(0)));
    }
    for (int i = 0; i < inner; ++i) {
      Splits& splits = levels[outer + i];
      const int64_t base = splits.back();
      for (size_t k = 1; k < item.levels[i].size(); ++k) splits.push_back(base + item.levels[i][k]);
    }
  }
  for (int i = 0; i < ragged_rank; ++i)
    ctx.set_output(i, Tensor::FromInts(ctx.output_type(i), levels[i]));
  if (parts.empty()) return ctx.set_output(ragged_rank, Tensor(dtype, {0}));
  ctx.set_output(ragged_rank, outer == 0 ? parts[0]
                              : stacks   ? StackTensors(parts)
                                         : ConcatTensors(parts));
}

}  // namespace

TFC_KERNELS(sparse, ragged) {
  TFC_KERNEL(RaggedRange, RaggedRange)
      .Types("T", kFloatTypes | DType::kInt64)
      .Widen("T", DType::kInt32, DType::kInt64)
      .Widen("T", DType::kBFloat16, DType::kFloat32);
  TFC_KERNEL(RaggedGather, RaggedGather);
  TFC_KERNEL(RaggedTensorToSparse, RaggedTensorToSparse);
  TFC_KERNEL(RaggedTensorToTensor, RaggedTensorToTensor);
  TFC_KERNEL(RaggedTensorToVariant, RaggedTensorToVariant);
  TFC_KERNEL(RaggedTensorFromVariant, RaggedTensorFromVariant);
}

}  // namespace tfcore
