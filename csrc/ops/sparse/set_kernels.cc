// Tensors of sets: the last axis holds the members of a set, in any order and with any repeats.
#include <algorithm>
#include <cctype>

#include "core/convert.h"
#include "ops/common/concat.h"
#include "ops/common/gather.h"
#include "ops/sparse/sparse_tensor.h"

namespace tfcore {
namespace {

using sparse::SparseTensor;

struct Sets {
  Shape shape;                  // without the last axis
  std::vector<int64_t> owners;  // for each value, the row-major number of its set
  Tensor values;
};

Sets DenseSets(const Tensor& input) {
  Sets sets{input.shape().Slice(0, -1), std::vector<int64_t>(input.size()),
            input.Reshaped({input.size()})};
  const int64_t width = input.dim(-1);
  for (int64_t i = 0; i < input.size(); ++i) sets.owners[i] = i / width;
  return sets;
}

Sets SparseSets(const KernelContext& ctx, int first) {
  const SparseTensor input = SparseTensor::FromInputs(ctx, first);
  if (ctx.attrs().GetBool("validate_indices")) input.CheckOrder();
  Sets sets{input.shape.Slice(0, -1), input.Positions(), input.values};
  for (int64_t& position : sets.owners) position /= input.shape.dim(-1);
  return sets;
}

// Visits each distinct member of each set, in order, with the first and last values that equal it.
void ForEachMember(const Sets& sets, FunctionRef<void(int64_t first, int64_t last)> visit) {
  const bool is_text = sets.values.dtype() == DType::kString;
  const Tensor values = is_text ? sets.values : Convert(sets.values, DType::kInt64);
  const auto less = [&](int64_t a, int64_t b) {
    if (sets.owners[a] != sets.owners[b]) return sets.owners[a] < sets.owners[b];
    return is_text ? values.data<TString>()[a] < values.data<TString>()[b]
                   : values.data<int64_t>()[a] < values.data<int64_t>()[b];
  };
  const std::vector<int64_t> order = sparse::SortedOrder(values.size(), less);
  for (size_t begin = 0, end = 0; begin < order.size(); begin = end) {
    while (end < order.size() && !less(order[begin], order[end])) ++end;
    visit(order[begin], order[end - 1]);
  }
}

struct Operation {
  bool keeps_only_a, keeps_only_b, keeps_both;
};

Operation ParseOperation(std::string name) {
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (name == "a-b") return {true, false, false};
  if (name == "b-a") return {false, true, false};
  if (name == "intersection") return {false, false, true};
  TFC_REQUIRE(name == "union", "set_operation must be a-b, b-a, intersection or union, not '", name,
              "'");
  return {true, true, true};
}

void SetOperation(KernelContext& ctx) {
  ctx.InferShapes();
  const Operation operation = ParseOperation(ctx.attrs().GetString("set_operation"));
  const int inputs = ctx.num_inputs();
  Sets sets = inputs < 6 ? DenseSets(ctx.input(0)) : SparseSets(ctx, 0);
  const Sets b = inputs == 2 ? DenseSets(ctx.input(1)) : SparseSets(ctx, inputs - 3);
  TFC_REQUIRE(sets.shape == b.shape, "set1 and set2 may differ only in their last axes, but start ",
              sets.shape, " and ", b.shape);
  const int64_t a_size = sets.values.size();
  const Tensor values[] = {sets.values, b.values};
  sets.values = ConcatTensors(values);
  for (const int64_t owner : b.owners) sets.owners.push_back(owner);

  std::vector<int64_t> kept;
  ForEachMember(sets, [&](int64_t first, int64_t last) {
    const bool in_a = first < a_size;
    const bool in_b = last >= a_size;
    if (in_a ? (in_b ? operation.keeps_both : operation.keeps_only_a) : operation.keeps_only_b) {
      kept.push_back(first);
    }
  });

  const int rank = sets.shape.rank();
  Tensor indices(DType::kInt64, {std::ssize(kept), rank + 1});
  int64_t* index = indices.data<int64_t>();
  int64_t width = 0;
  for (size_t i = 0; i < kept.size(); ++i, index += rank + 1) {
    int64_t owner = sets.owners[kept[i]];
    index[rank] = i > 0 && owner == sets.owners[kept[i - 1]] ? index[-1] + 1 : 0;
    width = std::max(width, index[rank] + 1);
    for (int axis = rank - 1; axis >= 0; owner /= sets.shape[axis--]) {
      index[axis] = owner % sets.shape[axis];
    }
  }
  SparseTensor{indices, Take(sets.values, 0, kept), sets.shape.Append(width)}.SetOutputs(ctx, 0);
}

void SetSize(KernelContext& ctx) {
  ctx.InferShapes();
  const Sets sets = SparseSets(ctx, 0);
  ctx.set_output(0, Tensor::Zeros(DType::kInt32, sets.shape));
  int32_t* sizes = ctx.output(0).data<int32_t>();
  ForEachMember(sets, [&](int64_t first, int64_t) { ++sizes[sets.owners[first]]; });
}

}  // namespace

TFC_KERNELS(sparse, set) {
  TFC_KERNEL(DenseToDenseSetOperation, SetOperation);
  TFC_KERNEL(DenseToSparseSetOperation, SetOperation);
  TFC_KERNEL(SparseToSparseSetOperation, SetOperation);
  TFC_KERNEL(SetSize, SetSize);
}

}  // namespace tfcore
