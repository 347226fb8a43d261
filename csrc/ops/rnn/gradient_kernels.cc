// The gradient ops of the block cells. As in TensorFlow, they take no account of `cell_clip`.
#include <algorithm>

#include "core/kernel.h"
#include "simd/gemm.h"

namespace tfcore {
namespace {

using Matrix = simd::MatrixView<float>;

const float* Named(const KernelContext& ctx, const char* input) {
  return ctx.input(ctx.node().InputRange(input).begin).data<float>();
}

// out += a x b, where out has m rows of n.
void AddProduct(int64_t m, int64_t n, int64_t k, Matrix a, Matrix b, float* out) {
  if (m > 0 && n > 0 && k > 0) simd::Gemm<float>(m, n, k, a, b, {out, n, nullptr, out});
}

void ZeroOutputs(KernelContext& ctx) {
  const std::vector<Shape> shapes = ctx.InferShapes();
  for (int i = 0; i < ctx.num_outputs(); ++i) {
    ctx.set_output(i, Tensor::Zeros(DType::kFloat32, shapes[i]));
  }
}

// One step back through an LSTM, whose saved gates start at `offset`. `d_cell` goes in as the
// gradient of the new cell state, and comes out as that of the previous one.
void LstmStep(KernelContext& ctx, int64_t offset, const float* previous, const float* cell,
              const float* d_hidden, Tensor& d_cell, float* d_gates, int peephole_output) {
  const int64_t cells = d_cell.dim(1);
  const bool is_v2 = ctx.node().op->name == "BlockLSTMGradV2";
  const bool use_peephole = ctx.attrs().GetBool("use_peephole");
  const float *i = Named(ctx, "i") + offset, *f = Named(ctx, "f") + offset;
  const float *o = Named(ctx, "o") + offset, *ci = Named(ctx, "ci") + offset;
  const float* co = Named(ctx, "co") + offset;
  const float *wci = Named(ctx, "wci"), *wcf = Named(ctx, "wcf"), *wco = Named(ctx, "wco");
  for (int64_t at = 0; at < d_cell.size(); ++at) {
    const int64_t j = at % cells;
    float* gates = d_gates + 4 * (at - j) + j;
    float& d_state = d_cell.data<float>()[at];
    const float d_o = o[at] * (1 - o[at]) * d_hidden[at] * co[at];
    d_state += (1 - co[at] * co[at]) * d_hidden[at] * o[at] + (use_peephole ? d_o * wco[j] : 0);
    const float d_i = i[at] * (1 - i[at]) * d_state * ci[at];
    const float d_f = f[at] * (1 - f[at]) * d_state * previous[at];
    gates[0] = d_i;
    gates[(is_v2 ? 2 : 1) * cells] = (1 - ci[at] * ci[at]) * d_state * i[at];
    gates[(is_v2 ? 1 : 2) * cells] = d_f;
    gates[3 * cells] = d_o;
    d_state *= f[at];
    if (!use_peephole) continue;
    d_state += d_i * wci[j] + d_f * wcf[j];
    ctx.output(peephole_output).data<float>()[j] += d_i * previous[at];
    ctx.output(peephole_output + 1).data<float>()[j] += d_f * previous[at];
    ctx.output(peephole_output + 2).data<float>()[j] += d_o * cell[at];
  }
}

void CellGradient(KernelContext& ctx) {
  ZeroOutputs(ctx);
  std::copy_n(Named(ctx, "cs_grad"), ctx.output(0).size(), ctx.output(0).data<float>());
  LstmStep(ctx, 0, Named(ctx, "cs_prev"), Named(ctx, "cs"), Named(ctx, "h_grad"), ctx.output(0),
           ctx.output(1).data<float>(), 2);
}

void SequenceGradient(KernelContext& ctx) {
  enum Output : uint8_t { kX, kCell, kHidden, kWeights, kPeepholes, kBias = 7 };
  ZeroOutputs(ctx);
  const Shape& x = ctx.input(1).shape();
  const int64_t steps = ctx.input(0).ToInt(), batch = x[1], inputs = x[2];
  TFC_REQUIRE(steps >= 0 && steps <= x[0], "seq_len_max must be between 0 and the length of x (",
              x[0], "), but is ", steps);
  const int64_t cells = ctx.output(kCell).dim(1), size = batch * cells, width = 4 * cells;
  if (size == 0) return;
  const auto out = [&](Output output) { return ctx.output(output).data<float>(); };
  const Matrix weights{Named(ctx, "w"), width};
  Tensor d_gates(DType::kFloat32, {batch, width});
  const Matrix gates{d_gates.data<float>(), width};
  for (int64_t t = steps - 1; t >= 0; --t) {
    const float *d_cell = Named(ctx, "cs_grad") + t * size,
                *d_hidden = Named(ctx, "h_grad") + t * size;
    for (int64_t i = 0; i < size; ++i) {
      out(kCell)[i] += d_cell[i];
      out(kHidden)[i] += d_hidden[i];
    }
    const float* cell = Named(ctx, "cs") + t * size;
    const float* hidden = t > 0 ? Named(ctx, "h") + (t - 1) * size : Named(ctx, "h_prev");
    LstmStep(ctx, t * size, t > 0 ? cell - size : Named(ctx, "cs_prev"), cell, out(kHidden),
             ctx.output(kCell), d_gates.data<float>(), kPeepholes);
    std::fill_n(out(kHidden), size, 0.0f);
    const int64_t x_offset = t * batch * inputs;
    AddProduct(batch, inputs, width, gates, weights.Transposed(), out(kX) + x_offset);
    AddProduct(batch, cells, width, gates, weights.At(inputs, 0).Transposed(), out(kHidden));
    AddProduct(inputs, width, batch, {Named(ctx, "x") + x_offset, inputs, true}, gates,
               out(kWeights));
    AddProduct(cells, width, batch, {hidden, cells, true}, gates, out(kWeights) + inputs * width);
    for (int64_t i = 0; i < d_gates.size(); ++i) out(kBias)[i % width] += gates.data[i];
  }
}

void GruGradient(KernelContext& ctx) {
  ZeroOutputs(ctx);
  const int64_t batch = ctx.input(0).dim(0), inputs = ctx.input(0).dim(1),
                cells = ctx.input(1).dim(1);
  const float *previous = Named(ctx, "h_prev"), *d_hidden = Named(ctx, "d_h");
  const float *r = Named(ctx, "r"), *u = Named(ctx, "u"), *c = Named(ctx, "c");
  float *d_x = ctx.output(0).data<float>(), *d_previous = ctx.output(1).data<float>();
  float *d_c = ctx.output(2).data<float>(), *d_ru = ctx.output(3).data<float>();
  const auto pull_back = [&](const float* gradient, int64_t width, const char* name) {
    const Matrix weights{Named(ctx, name), width};
    AddProduct(batch, inputs, width, {gradient, width}, weights.Transposed(), d_x);
    AddProduct(batch, cells, width, {gradient, width}, weights.At(inputs, 0).Transposed(),
               d_previous);
  };

  for (int64_t i = 0; i < batch * cells; ++i) d_c[i] = d_hidden[i] * (1 - u[i]) * (1 - c[i] * c[i]);
  pull_back(d_c, cells, "w_c");  // for now, d_previous is the gradient of h_prev * r
  for (int64_t i = 0; i < batch * cells; ++i) {
    float* gates = d_ru + 2 * i - i % cells;
    gates[0] = d_previous[i] * previous[i] * r[i] * (1 - r[i]);
    gates[cells] = d_hidden[i] * (previous[i] - c[i]) * u[i] * (1 - u[i]);
    d_previous[i] = d_previous[i] * r[i] + d_hidden[i] * u[i];
  }
  pull_back(d_ru, 2 * cells, "w_ru");
}

}  // namespace

TFC_KERNELS(rnn, gradient) {
  TFC_KERNEL(LSTMBlockCellGrad, CellGradient).Types("T", DType::kFloat32).ViaFloat32("T");
  TFC_KERNEL(BlockLSTMGrad, SequenceGradient).Types("T", DType::kFloat32).ViaFloat32("T");
  TFC_KERNEL(BlockLSTMGradV2, SequenceGradient).Types("T", DType::kFloat32).ViaFloat32("T");
  TFC_KERNEL(GRUBlockCellGrad, GruGradient).Types("T", DType::kFloat32);
}

}  // namespace tfcore
