// The Levenshtein distance between the innermost rows of two sparse tensors.
#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

#include "core/convert.h"
#include "core/dispatch.h"
#include "ops/sparse/sparse_tensor.h"

namespace tfcore {
namespace {

// A sparse tensor's values, with row r of the output's shape in [splits[r], splits[r + 1]).
struct Rows {
  Rows(const KernelContext& ctx, int first, const Shape& shape)
      : splits(CheckedAdd(shape.num_elements(), 1)) {
    const auto tensor = sparse::SparseTensor::FromInputs(ctx, first).Sorted();
    tensor.Positions();
    for (int64_t i = 0; i < tensor.size(); ++i) {
      int64_t row = 0;
      for (int axis = 0; axis < shape.rank(); ++axis)
        row = row * shape[axis] + tensor.index(i)[axis];
      ++splits[row + 1];
    }
    std::partial_sum(splits.begin(), splits.end(), splits.begin());
    values = tensor.values;
    if ((kNumberTypes - kIntegerTypes).Has(values.dtype()))
      values = Convert(values, DType::kComplex128);
  }

  std::vector<int64_t> splits;
  Tensor values;
};

bool AreEqual(const Tensor& a, int64_t i, const Tensor& b, int64_t j) {
  if (a.dtype() == DType::kComplex128) return a.data<Complex128>()[i] == b.data<Complex128>()[j];
  if (a.dtype() == DType::kString) {
    return std::string_view(a.data<TString>()[i]) == std::string_view(b.data<TString>()[j]);
  }
  const size_t size = SizeOf(a.dtype());
  return std::memcmp(a.data<char>() + i * size, b.data<char>() + j * size, size) == 0;
}

void EditDistance(KernelContext& ctx) {
  Tensor& output = ctx.Allocate(0, ctx.InferShapes()[0]);
  const Rows hypothesis(ctx, 0, output.shape()), truth(ctx, 3, output.shape());
  const bool normalize = ctx.attrs().GetBool("normalize");
  std::vector<int64_t> costs;  // from the hypothesis so far to each prefix of the truth
  for (int64_t row = 0; row < output.size(); ++row) {
    const int64_t first = truth.splits[row], length = truth.splits[row + 1] - first;
    costs.resize(length + 1);
    std::iota(costs.begin(), costs.end(), 0);
    for (int64_t i = hypothesis.splits[row]; i < hypothesis.splits[row + 1]; ++i) {
      int64_t diagonal = costs[0]++;
      for (int64_t j = 0; j < length; ++j) {
        const int64_t replace =
            diagonal + (AreEqual(hypothesis.values, i, truth.values, first + j) ? 0 : 1);
        diagonal = costs[j + 1];
        costs[j + 1] = std::min({replace, costs[j] + 1, diagonal + 1});
      }
    }
    auto distance = static_cast<float>(costs.back());
    if (normalize && distance > 0) {
      distance = length > 0 ? distance / static_cast<float>(length)
                            : std::numeric_limits<float>::infinity();
    }
    output.data<float>()[row] = distance;
  }
}

}  // namespace

TFC_KERNELS(sparse, distance) {
  TFC_KERNEL(EditDistance, EditDistance).Types("T", kNumberTypes | DType::kBool | DType::kString);
}

}  // namespace tfcore
