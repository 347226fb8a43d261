#include "core/op_registry.h"
#include "ops/common/fused_epilogue.h"
#include "ops/matmul/einsum_rules.h"
#include "ops/matmul/matmul_rules.h"

namespace tfcore {
namespace {

Shape ProductShape(const ShapeContext& context) {
  return MatMulRule(context.node()).ProductShape(context.input(0), context.input(1));
}

void MatMulShape(ShapeContext& context) { context.set_output(0, ProductShape(context)); }

void FusedMatMulShape(ShapeContext& context) {
  FusedEpilogue(context.node()).Infer(context, ProductShape(context));
}

void EinsumShape(ShapeContext& context) {
  const EinsumEquation equation(context.node());
  const Shape* inputs[] = {&context.input(0), &context.input(context.num_inputs() - 1)};
  context.set_output(0, equation.Bind({inputs, static_cast<size_t>(context.num_inputs())}).shape);
}

void FinishBatchMatMul(OpBuilder& op) {
  op.Attr("adj_x: bool = false")
      .Attr("adj_y: bool = false")
      .Attr("grad_x: bool = false")
      .Attr("grad_y: bool = false")
      .ShapeFn(MatMulShape);
}

}  // namespace

TFC_OPS(matmul, matmul) {
  ops.Add("MatMul")
      .In("a: T")
      .In("b: T")
      .Out("product: T")
      .Attr("transpose_a: bool = false")
      .Attr("transpose_b: bool = false")
      .Attr(
          "T: {bfloat16, half, float, double, int32, int64, uint8, uint16, uint32, uint64, "
          "complex64, complex128}")
      .Attr("grad_a: bool = false")
      .Attr("grad_b: bool = false")
      .ShapeFn(MatMulShape);
  FinishBatchMatMul(
      ops.Add("BatchMatMul")
          .In("x: T")
          .In("y: T")
          .Out("output: T")
          .Attr("T: {bfloat16, half, float, double, int32, int64, complex64, complex128}"));
  FinishBatchMatMul(ops.Add("BatchMatMulV2")
                        .In("x: T")
                        .In("y: T")
                        .Out("output: T")
                        .Attr("T: {bfloat16, half, float, double, int16, int32, int64, uint8, "
                              "uint16, uint32, uint64, complex64, complex128}"));
  const char* const operand_types =
      ": {bfloat16, half, float, double, uint8, int8, int16, int32, int64, complex64, complex128}";
  FinishBatchMatMul(ops.Add("BatchMatMulV3")
                        .In("x: Ta")
                        .In("y: Tb")
                        .Out("output: Tout")
                        .Attr(StrCat("Ta", operand_types))
                        .Attr(StrCat("Tb", operand_types))
                        .Attr("Tout: {bfloat16, half, float, double, int16, int32, int64, "
                              "complex64, complex128}"));
  ops.Add("Einsum")
      .In("inputs: N * T")
      .Out("output: T")
      .Attr("equation: string")
      .Attr("N: int >= 1")
      .Attr("T: type")
      .ShapeFn(EinsumShape);

  // With `batched`, x may have leading axes, and the weights are one matrix.
  DeclareFusedEpilogue(ops.Add("_MatMulFused"))
      .Attr("transpose_a: bool = false")
      .Attr("transpose_b: bool = false")
      .Attr("batched: bool = false")
      .ShapeFn(FusedMatMulShape);
}

}  // namespace tfcore
