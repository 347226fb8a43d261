#include "ops/matmul/matmul_rules.h"

namespace tfcore {
namespace {

using Batch = MatMulRule::Batch;

Shape BatchShape(Batch batch, const Shape& a, const Shape& b) {
  switch (batch) {
    case Batch::kEqual:
      return Merge(a.Slice(0, -2), b.Slice(0, -2), "the operands' batch dimensions");
    case Batch::kBroadcast:
      return Broadcast(a.Slice(0, -2), b.Slice(0, -2));
    case Batch::kLeftOnly:
      return a.Slice(0, -2);
    case Batch::kNone:
      break;
  }
  return {};
}

void CheckRank(const Shape& shape, bool batched, const char* which) {
  TFC_REQUIRE(!shape.has_rank() || shape.rank() == 2 || (batched && shape.rank() > 2), "the ",
              which, " operand must be a matrix", batched ? " or a batch of them" : "",
              ", but has shape ", shape);
}

}  // namespace

MatMulRule::MatMulRule(const NodeSpec& node) : conjugate(node.op->name.starts_with("Batch")) {
  const AttrMap& attrs = node.attrs;
  transpose_a = attrs.GetBool(conjugate ? "adj_x" : "transpose_a");
  transpose_b = attrs.GetBool(conjugate ? "adj_y" : "transpose_b");
  if (conjugate) {
    batch = node.op->name == "BatchMatMul" ? Batch::kEqual : Batch::kBroadcast;
  } else {
    batch = node.op->name != "MatMul" && attrs.GetBool("batched") ? Batch::kLeftOnly : Batch::kNone;
  }
  TFC_REQUIRE(batch != Batch::kLeftOnly || !transpose_a, "batched and transpose_a are both set");
}

Shape MatMulRule::ProductShape(const Shape& a, const Shape& b) const {
  CheckRank(a, batch != Batch::kNone, "left");
  CheckRank(b, batch == Batch::kEqual || batch == Batch::kBroadcast, "right");
  const int64_t left = a.dim(transpose_a ? -2 : -1);
  const int64_t right = b.dim(transpose_b ? -1 : -2);
  TFC_REQUIRE(left == right || left == kUnknownDim || right == kUnknownDim, "cannot multiply ", a,
              transpose_a ? " transposed" : "", " by ", b, transpose_b ? " transposed" : "",
              ": the inner dimensions are ", left, " and ", right);
  Shape product = BatchShape(batch, a, b);
  product.Append(a.dim(transpose_a ? -1 : -2)).Append(b.dim(transpose_b ? -2 : -1));
  return product;
}

}  // namespace tfcore
