#include <algorithm>
#include <array>

#include "core/copy.h"
#include "core/kernel.h"
#include "ops/array/array_rules.h"
#include "ops/common/elements.h"

namespace tfcore {
namespace {

using array::Band;
using Pair = std::array<int64_t, 2>;

enum class Direction : uint8_t { kPack, kUnpack };

// Copies a band between a batch of matrices and its packed form, which has a row for each diagonal
// from the highest down. `align` says where a shorter one lies in its row: first for those above
// the main diagonal, then for those below.
void CopyBand(Direction direction, const Tensor& from, Tensor& to, Band band = {},
              std::string_view align = "LEFT_LEFT") {
  if (from.size() == 0 || to.size() == 0) return;
  const bool packs = direction == Direction::kPack;
  const Tensor& matrices = packs ? from : to;
  const int64_t rows = matrices.dim(-2);
  const int64_t columns = matrices.dim(-1);
  const int64_t width = (packs ? to : from).dim(-1);
  const Pair matrix_strides{rows * columns, columns + 1};
  const Pair packed_strides{band.count() * width, 1};
  for (int64_t k = band.lower; k <= band.upper; ++k) {
    const int64_t row = std::max<int64_t>(-k, 0);
    const int64_t column = std::max<int64_t>(k, 0);
    const int64_t length = std::min(rows - row, columns - column);
    if (length <= 0) continue;
    const bool left = k > 0 ? align.starts_with("LEFT") : align.ends_with("LEFT");
    const int64_t in_matrix = row * columns + column;
    const int64_t in_packed = (band.upper - k) * width + (left ? 0 : width - length);
    CopyStrided(
        from.dtype(), Pair{matrices.size() / (rows * columns), length},
        ElementAt(from, packs ? in_matrix : in_packed), packs ? matrix_strides : packed_strides,
        ElementAt(to, packs ? in_packed : in_matrix), packs ? packed_strides : matrix_strides);
  }
}

// CopyBand into output 0, with the node's input `k` and its alignment, if its version has them.
void CopyBandToOutput(KernelContext& ctx, Direction direction, const Tensor& from, int k_index) {
  const AttrValue* align = ctx.node().op->FindAttr("align") ? ctx.attrs().Find("align") : nullptr;
  CopyBand(direction, from, ctx.output(0),
           k_index < ctx.num_inputs() ? Band(ctx.input(k_index)) : Band(),
           align ? std::string_view(align->as_string()) : "LEFT_LEFT");
}

void Diag(KernelContext& ctx) {
  const Tensor& diagonal = ctx.input(0);
  const Shape shape = ctx.InferShapes()[0];
  Tensor matrix = Tensor::Zeros(diagonal.dtype(), {diagonal.size(), diagonal.size()});
  CopyBand(Direction::kUnpack, diagonal.Reshaped({diagonal.size()}), matrix);
  ctx.set_output(0, matrix.Reshaped(shape));
}

void DiagPart(KernelContext& ctx) {
  const Shape shape = ctx.InferShapes()[0];
  const int64_t size = shape.num_elements();
  Tensor diagonal(ctx.output_type(0), {size});
  CopyBand(Direction::kPack, ctx.input(0).Reshaped({size, size}), diagonal);
  ctx.set_output(0, diagonal.Reshaped(shape));
}

// MatrixDiag and MatrixDiagPart. From V2 on, their last input fills what the band leaves.
template <Direction kDirection>
void ConvertBand(KernelContext& ctx) {
  const Shape shape = ctx.InferShapes()[0];
  const int last = ctx.num_inputs() - 1;
  ctx.set_output(
      0, last > 0 ? Filled(ctx.input(last), shape) : Tensor::Zeros(ctx.output_type(0), shape));
  CopyBandToOutput(ctx, kDirection, ctx.input(0), 1);
}

void MatrixSetDiag(KernelContext& ctx) {
  ctx.InferShapes();
  ctx.set_output(0, Exclusive(ctx.TakeInput(0)));
  CopyBandToOutput(ctx, Direction::kUnpack, ctx.input(1), 2);
}

void MatrixBandPart(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  const Shape shape = ctx.InferShapes()[0];
  const int64_t rows = shape.dim(-2);
  const int64_t columns = shape.dim(-1);
  const int64_t lower = ctx.input(1).ToInt("num_lower");
  const int64_t upper = ctx.input(2).ToInt("num_upper");
  TFC_REQUIRE(lower <= rows && upper <= columns, "num_lower (", lower, ") and num_upper (", upper,
              ") must not exceed the matrix's size, ", rows, " by ", columns);
  Tensor result = Tensor::Zeros(input.dtype(), shape);
  for (int64_t first = 0; first < input.size(); first += columns) {
    const int64_t row = first / columns % rows;
    const int64_t begin = lower < 0 ? 0 : std::max<int64_t>(row - lower, 0);
    const int64_t end = upper < 0 ? columns : std::min(row + upper + 1, columns);
    if (begin < end) CopyElements(input, first + begin, result, first + begin, end - begin);
  }
  ctx.set_output(0, std::move(result));
}

}  // namespace

TFC_KERNELS(array, diagonal) {
  TFC_KERNEL(Diag, Diag);
  TFC_KERNEL(DiagPart, DiagPart);
  TFC_KERNEL(MatrixDiag, ConvertBand<Direction::kUnpack>);
  TFC_KERNEL(MatrixDiagV2, ConvertBand<Direction::kUnpack>);
  TFC_KERNEL(MatrixDiagV3, ConvertBand<Direction::kUnpack>);
  TFC_KERNEL(MatrixDiagPart, ConvertBand<Direction::kPack>);
  TFC_KERNEL(MatrixDiagPartV2, ConvertBand<Direction::kPack>);
  TFC_KERNEL(MatrixDiagPartV3, ConvertBand<Direction::kPack>);
  TFC_KERNEL(MatrixSetDiag, MatrixSetDiag);
  TFC_KERNEL(MatrixSetDiagV2, MatrixSetDiag);
  TFC_KERNEL(MatrixSetDiagV3, MatrixSetDiag);
  TFC_KERNEL(MatrixBandPart, MatrixBandPart);
}

}  // namespace tfcore
