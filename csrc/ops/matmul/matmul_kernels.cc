#include "core/convert.h"
#include "ops/common/fused_epilogue.h"
#include "ops/matmul/batched_product.h"
#include "ops/matmul/constant_weights.h"
#include "ops/matmul/matmul_rules.h"
#include "simd/gemm.h"

namespace tfcore {
namespace {

// The layout of a dense operand, broadcast to a batch of the given rank.
MatrixLayout DenseLayout(const Shape& shape, bool transposed, int batch_rank) {
  MatrixLayout layout = {shape.dim(-1), transposed, Shape::OfRank(batch_rank, 0)};
  int64_t stride = shape.dim(-2) * shape.dim(-1);
  for (int axis = shape.rank() - 3, to = batch_rank - 1; axis >= 0; --axis, --to) {
    if (shape[axis] != 1) layout.batch_strides[to] = stride;
    stride *= shape[axis];
  }
  return layout;
}

// The dtype to compute in. Integers wrap alike at any width, and so may be widened.
DType WorkingType(DType result) {
  if (kProductTypes.Has(result)) return result;
  if (kHalfTypes.Has(result)) return DType::kFloat32;
  return result == DType::kUInt64 ? DType::kInt64 : DType::kInt32;
}

// The base of the kernels: it packs a constant float32 matrix on the right.
class ProductKernel : public Kernel {
 protected:
  explicit ProductKernel(KernelSetup& setup) : rule_(setup.node()) {
    const Tensor* weights = ConstantWeights(setup);
    const NodeSpec& node = setup.node();
    all_float_ = node.input_types[0] == DType::kFloat32 && node.input_types[1] == DType::kFloat32 &&
                 node.output_types[0] == DType::kFloat32;
    if (!all_float_ || !weights || weights->rank() != 2) return;
    const int64_t columns = weights->dim(rule_.transpose_b ? 0 : 1);
    if (columns < kMinPackedColumns) return;
    packed_ = {weights->size() / columns,
               columns,
               {weights->data<float>(), weights->dim(1), rule_.transpose_b}};
    packed_shape_ = weights->shape();
    setup.ReleaseConstant(1);
  }

  const Shape& RightShape(const KernelContext& ctx) const {
    return packed_.empty() ? ctx.input(1).shape() : packed_shape_;
  }
  Shape ProductShape(const KernelContext& ctx) const {
    return rule_.ProductShape(ctx.input(0).shape(), RightShape(ctx));
  }

  // For float32, with one matrix on the right and a result that is not empty.
  void MultiplyByMatrix(const KernelContext& ctx, const Shape& product,
                        const simd::Output<float>& out) const {
    const Tensor& a = ctx.input(0);
    const int64_t k = a.dim(rule_.transpose_a ? -2 : -1);
    const int64_t rows = product.num_elements(0, product.rank() - 1);
    const int64_t step = rule_.transpose_a ? a.dim(-1) : rows;  // Untransposed matrices stack.
    for (int64_t row = 0; row < rows; row += step) {
      const simd::MatrixView<float> left = {a.data<float>() + row * k, a.dim(-1),
                                            rule_.transpose_a};
      if (packed_.empty()) {
        const Tensor& b = ctx.input(1);
        simd::Gemm(step, out.stride, k, left, {b.data<float>(), b.dim(1), rule_.transpose_b},
                   out.At(row, 0));
      } else {
        simd::Gemm(step, left, packed_, out.At(row, 0));
      }
    }
  }

  const MatMulRule rule_;
  bool all_float_;

 private:
  simd::PackedMatrix<float> packed_;
  Shape packed_shape_;
};

class MatMul : public ProductKernel {
 public:
  explicit MatMul(KernelSetup& setup) : ProductKernel(setup) {}

  void Compute(KernelContext& ctx) override {
    const Shape shape = ProductShape(ctx);
    if (all_float_ && RightShape(ctx).rank() == 2) {
      Tensor& result = ctx.Allocate(0, shape);
      if (result.size() > 0) MultiplyByMatrix(ctx, shape, {result.data<float>(), shape.dim(-1)});
      return;
    }
    Tensor result(WorkingType(ctx.output_type(0)), shape);
    const Tensor a = Operand(ctx.input(0), result.dtype(), rule_.transpose_a);
    const Tensor b = Operand(ctx.input(1), result.dtype(), rule_.transpose_b);
    const int batch_rank = shape.rank() - 2;
    const BatchedProduct product = {.batch = shape.Slice(0, -2),
                                    .m = shape.dim(-2),
                                    .n = shape.dim(-1),
                                    .k = a.dim(rule_.transpose_a ? -2 : -1),
                                    .a = DenseLayout(a.shape(), rule_.transpose_a, batch_rank),
                                    .b = DenseLayout(b.shape(), rule_.transpose_b, batch_rank),
                                    .c = DenseLayout(shape, false, batch_rank)};
    product.Run(a, b, result);
    ctx.set_output(0, Convert(result, ctx.output_type(0)));
  }

 private:
  Tensor Operand(const Tensor& input, DType dtype, bool transposed) const {
    return Convert(transposed && rule_.conjugate ? Conjugate(input) : input, dtype);
  }
};

class FusedMatMul : public ProductKernel {
 public:
  explicit FusedMatMul(KernelSetup& setup) : ProductKernel(setup), epilogue_(setup.node()) {}

  void Compute(KernelContext& ctx) override {
    const Shape shape = ProductShape(ctx);
    epilogue_.Run(ctx, shape, /*may_overwrite=*/true,
                  [&](const simd::Output<float>& out) { MultiplyByMatrix(ctx, shape, out); });
  }

 private:
  const FusedEpilogue epilogue_;
};

}  // namespace

TFC_KERNELS(matmul, matmul) {
  TFC_KERNEL(MatMul, Make<MatMul>).Types("T", kNumberTypes);
  TFC_KERNEL(BatchMatMul, Make<MatMul>).Types("T", kNumberTypes);
  TFC_KERNEL(BatchMatMulV2, Make<MatMul>).Types("T", kNumberTypes);
  TFC_KERNEL(BatchMatMulV3, Make<MatMul>)
      .Types("Ta", kNumberTypes)
      .Types("Tb", kNumberTypes)
      .Types("Tout", kNumberTypes);
  TFC_KERNEL(_MatMulFused, Make<FusedMatMul>);
}

}  // namespace tfcore
