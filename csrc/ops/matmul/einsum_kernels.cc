// Einsum is one batched matrix product. Operands are read, and the result written, where they lie
// whenever their strides allow.
#include "core/convert.h"
#include "core/copy.h"
#include "ops/matmul/constant_weights.h"
#include "ops/matmul/labelled_view.h"
#include "simd/gemm.h"

namespace tfcore {
namespace {

Labels Select(const Labels& labels, FunctionRef<bool(int)> keep) {
  Labels kept;
  for (const int label : labels) {
    if (keep(label)) kept.push_back(label);
  }
  return kept;
}

Labels Join(Labels first, const Labels& second, const Labels& third = {}) {
  for (const Labels* more : {&second, &third}) {
    for (const int label : *more) first.push_back(label);
  }
  return first;
}

// Rearranges the view if it has to.
MatrixLayout ToMatrices(LabelledView& view, const Labels& batch, const Labels& rows,
                        const Labels& columns) {
  if (auto layout = view.AsMatrices(batch, rows, columns)) return *layout;
  view = view.Arranged(Join(batch, rows, columns));
  return view.AsMatrices(batch, rows, columns).value();
}

// Calls `write` with a view of row-major matrices: the result itself, or else one to copy to it.
void WriteMatrices(LabelledView& result, const Labels& batch, const Labels& rows,
                   const Labels& columns, FunctionRef<void(Tensor&, const MatrixLayout&)> write) {
  const auto layout = result.AsMatrices(batch, rows, columns);
  if (layout && !layout->transposed) return write(result.tensor(), *layout);
  LabelledView dense = LabelledView::Dense(Join(batch, rows, columns), result, result);
  write(dense.tensor(), dense.AsMatrices(batch, rows, columns).value());
  dense.CopyTo(result);
}

// Every label is in at least two of the three views.
void Contract(LabelledView a, LabelledView b, LabelledView& result) {
  // The result's last axis should run along the columns.
  if (!result.labels().empty() && !b.Has(result.labels().back())) std::swap(a, b);
  const Labels batch = Select(result.labels(), [&](int x) { return a.Has(x) && b.Has(x); });
  const Labels rows = Select(result.labels(), [&](int x) { return !b.Has(x); });
  const Labels columns = Select(result.labels(), [&](int x) { return !a.Has(x); });
  const Labels depth = Select(a.labels(), [&](int x) { return !result.Has(x); });
  BatchedProduct product = {.batch = result.Sizes(batch),
                            .m = a.Sizes(rows).num_elements(),
                            .n = b.Sizes(columns).num_elements(),
                            .k = a.Sizes(depth).num_elements(),
                            .a = ToMatrices(a, batch, rows, depth),
                            .b = ToMatrices(b, batch, depth, columns)};
  WriteMatrices(result, batch, rows, columns, [&](Tensor& target, const MatrixLayout& layout) {
    product.c = layout;
    product.Run(a.tensor(), b.tensor(), target);
  });
}

// Sums over the labels that nothing else has, as a product with ones.
LabelledView SumUnshared(const LabelledView& view, FunctionRef<bool(int)> is_shared) {
  const Labels summed = Select(view.labels(), [&](int x) { return !is_shared(x); });
  if (summed.empty()) return view;
  const Tensor one = Convert(Tensor::Scalar(1), view.tensor().dtype());
  LabelledView sums = LabelledView::Dense(Select(view.labels(), is_shared), view, view);
  Contract(view, {BroadcastTo(one, view.Sizes(summed)), summed}, sums);
  return sums;
}

// A constant right operand that acts as one matrix, as in a dense layer.
struct PackedWeights {
  Shape shape;
  Labels depth;
  Labels columns;
  simd::PackedMatrix<float> matrix;
};

PackedWeights PackWeights(const EinsumEquation& equation, const Tensor& weights) {
  const Subscripts& subscripts = equation.inputs[1];
  if (subscripts.ellipsis >= 0 || std::ssize(subscripts.names) != weights.rank()) return {};
  const Labels labels = subscripts.Expand(0, 0);
  const auto appears = [](const Subscripts& in, int label) {
    return in.names.find(static_cast<char>(label)) != std::string::npos;
  };
  for (const char name : subscripts.names) {
    const bool repeated = subscripts.names.find(name) != subscripts.names.rfind(name);
    if (repeated || appears(equation.inputs[0], name) == appears(equation.output, name)) return {};
  }
  LabelledView view(weights, labels);
  PackedWeights packed = {weights.shape()};
  packed.depth = Select(view.labels(), [&](int x) { return !appears(equation.output, x); });
  packed.columns = Select(view.labels(), [&](int x) { return appears(equation.output, x); });
  const int64_t columns = view.Sizes(packed.columns).num_elements();
  if (columns < kMinPackedColumns) return {};
  const MatrixLayout layout = ToMatrices(view, {}, packed.depth, packed.columns);
  packed.matrix = {weights.size() / columns,
                   columns,
                   {view.tensor().data<float>(), layout.stride, layout.transposed}};
  return packed;
}

bool Contains(const Labels& labels, int label) {
  return !Select(labels, [label](int x) { return x == label; }).empty();
}

void MultiplyByPacked(const LabelledView& input, const PackedWeights& weights,
                      LabelledView& result) {
  LabelledView a =
      SumUnshared(input, [&](int x) { return result.Has(x) || Contains(weights.depth, x); });
  const Labels rows = Select(result.labels(), [&](int x) { return a.Has(x); });
  const MatrixLayout left = ToMatrices(a, {}, rows, weights.depth);
  WriteMatrices(result, {}, rows, weights.columns, [&](Tensor& target, const MatrixLayout& layout) {
    simd::Gemm(a.Sizes(rows).num_elements(),
               {a.tensor().data<float>(), left.stride, left.transposed}, weights.matrix,
               {target.data<float>(), layout.stride});
  });
}

class Einsum : public Kernel {
 public:
  explicit Einsum(KernelSetup& setup) : equation_(setup.node()) {
    const Tensor* weights = equation_.inputs.size() == 2 ? ConstantWeights(setup) : nullptr;
    if (weights) weights_ = PackWeights(equation_, *weights);
    if (is_packed()) setup.ReleaseConstant(1);
  }

  void Compute(KernelContext& ctx) override {
    const Tensor& first = ctx.input(0);
    const Tensor& last = is_packed() ? first : ctx.input(ctx.num_inputs() - 1);
    const Shape* shapes[] = {&first.shape(), is_packed() ? &weights_.shape : &last.shape()};
    const EinsumBinding binding = equation_.Bind({shapes, equation_.inputs.size()});
    if (first.size() == 0 || last.size() == 0) {
      return ctx.set_output(0, Tensor::Zeros(first.dtype(), binding.shape));
    }
    LabelledView result(ctx.Allocate(0, binding.shape), binding.output);
    // A label that repeats in the output fills only the diagonal.
    if (result.Sizes(result.labels()).num_elements() != ctx.output(0).size()) {
      ctx.set_output(0, Tensor::Zeros(first.dtype(), binding.shape));
      result = {ctx.output(0), binding.output};
    }

    const LabelledView a(first, binding.inputs[0]);
    if (is_packed()) return MultiplyByPacked(a, weights_, result);
    if (ctx.num_inputs() == 1) {
      return SumUnshared(a, [&](int x) { return result.Has(x); }).CopyTo(result);
    }
    const LabelledView b(last, binding.inputs[1]);
    Contract(SumUnshared(a, [&](int x) { return result.Has(x) || b.Has(x); }),
             SumUnshared(b, [&](int x) { return result.Has(x) || a.Has(x); }), result);
  }

 private:
  bool is_packed() const { return !weights_.matrix.empty(); }

  const EinsumEquation equation_;
  PackedWeights weights_;
};

}  // namespace

TFC_KERNELS(matmul, einsum) {
  TFC_KERNEL(Einsum, Make<Einsum>).Types("T", kProductTypes).ViaFloat32("T");
}

}  // namespace tfcore
