#include <algorithm>

#include "base/thread_pool.h"
#include "core/kernel.h"
#include "ops/common/independent_loop.h"
#include "simd/gemm.h"

namespace tfcore {
namespace {

using simd::FusedActivation;

// The rows of a weight matrix that meet the input, or those that meet the state.
class WeightRows {
 public:
  WeightRows() = default;
  WeightRows(const Tensor& rows, bool pack) : rows_(rows) {
    if (pack) packed_ = simd::PackedMatrix<float>(rows.dim(0), rows.dim(1), View());
  }

  // out = activation(values x weights + bias), where a null bias stands for what `out` holds.
  void Multiply(const float* values, int64_t count, const float* bias, float* out,
                FusedActivation::Kind activation = FusedActivation::kIdentity) const {
    const int64_t depth = rows_.dim(0), width = rows_.dim(1);
    const simd::Output<float> output{out, width, bias, bias ? nullptr : out, {activation}};
    if (packed_.empty())
      return simd::Gemm<float>(count, width, depth, {values, depth}, View(), output);
    simd::Gemm<float>(count, {values, depth}, packed_, output);
  }

 private:
  simd::MatrixView<float> View() const { return {rows_.data<float>(), rows_.dim(1)}; }

  Tensor rows_;
  simd::PackedMatrix<float> packed_;
};

// An input of shape [input size + cells, gates * cells]. A constant one is packed once.
class GateWeights {
 public:
  struct Parts {
    WeightRows input;
    WeightRows state;
  };

  GateWeights(KernelSetup& setup, int index, int gates) : index_(index), gates_(gates) {
    const Tensor* weights = setup.constant(index);
    is_constant_ = weights && weights->dtype() == DType::kFloat32 && weights->rank() == 2 &&
                   weights->dim(0) >= weights->dim(1) / gates;
    if (is_constant_) constant_ = Split(*weights, true, true);
  }

  // `storage` holds the result if the weights are not constant.
  const Parts& Get(const KernelContext& ctx, int64_t steps, Parts& storage) const {
    return is_constant_ ? constant_ : storage = Split(ctx.input(index_), false, steps > 2);
  }

 private:
  Parts Split(const Tensor& weights, bool pack_input, bool pack_state) const {
    const int64_t rows = weights.dim(0), inputs = rows - weights.dim(1) / gates_;
    return {{weights.Rows(0, inputs), pack_input}, {weights.Rows(inputs, rows), pack_state}};
  }

  int index_;
  int gates_;
  bool is_constant_;
  Parts constant_;
};

void Activate(FusedActivation::Kind kind, float* values, int64_t count) {
  TFCORE_ISA_TABLE(kFusedActivationKernels).apply({kind}, values, 1, count, count);
}

// Serves the single cell too, which lacks the first input and the axis of time.
class Lstm : public Kernel {
 public:
  explicit Lstm(KernelSetup& setup)
      : x_(setup.node().InputRange("x").begin),
        is_v2_(setup.node().op->name == "BlockLSTMV2"),
        use_peephole_(setup.attrs().GetBool("use_peephole")),
        forget_bias_(is_v2_ ? 0 : setup.attrs().GetFloat("forget_bias")),
        cell_clip_(setup.attrs().GetFloat("cell_clip")),
        weights_(setup, x_ + kWeights, 4) {}

  void Compute(KernelContext& ctx) override {
    const Shape shape = ctx.InferShapes()[0];
    const int64_t length = x_ > 0 ? shape[0] : 1, steps = x_ > 0 ? ctx.input(0).ToInt() : 1;
    TFC_REQUIRE(steps >= 0 && steps <= length,
                "seq_len_max must be between 0 and the length of x (", length, "), but is ", steps);
    for (int i = 0; i < ctx.num_outputs(); ++i) ctx.Allocate(i, shape);
    if (shape.num_elements() == 0) return;
    const int64_t batch = shape.dim(-2), cells = shape.dim(-1), size = batch * cells;
    for (int i = 0; i < ctx.num_outputs(); ++i) {
      std::fill_n(ctx.output(i).data<float>() + steps * size, (length - steps) * size, 0.0f);
    }

    // The input's share of the gates does not depend on the state: one product serves all steps.
    GateWeights::Parts storage;
    const GateWeights::Parts& weights = weights_.Get(ctx, steps, storage);
    const AlignedArray<float> all_gates(4 * steps * size);
    weights.input.Multiply(Input(ctx, kX), steps * batch, Input(ctx, kBias), all_gates.data());
    const float* cell = Input(ctx, kCell);
    const float* hidden = Input(ctx, kHidden);
    for (int64_t offset = 0; offset < steps * size; offset += size) {
      float* gates = all_gates.data() + 4 * offset;
      weights.state.Multiply(hidden, batch, nullptr, gates);
      ParallelFor(batch, 20 * static_cast<double>(cells), [&](int64_t begin, int64_t end) {
        for (int64_t at = begin * cells; at < end * cells; at += cells) {
          Update(ctx, gates + 4 * at, cell + at, offset + at, cells);
        }
      });
      cell = ctx.output(kCs).data<float>() + offset;
      hidden = ctx.output(kH).data<float>() + offset;
    }
  }

 private:
  enum InputAfterX : uint8_t { kX, kCell, kHidden, kWeights, kWci, kWcf, kWco, kBias };
  enum OutputIndex : uint8_t { kI, kCs, kF, kO, kCi, kCo, kH };

  const float* Input(const KernelContext& ctx, InputAfterX input) const {
    return ctx.input(x_ + input).data<float>();
  }

  // One step of one sequence. It writes each output from `offset` on.
  void Update(KernelContext& ctx, const float* gates, const float* previous, int64_t offset,
              int64_t cells) const {
    const auto row = [&](OutputIndex output) { return ctx.output(output).data<float>() + offset; };
    const auto gate = [&](OutputIndex output, int64_t position, float bias, InputAfterX peephole,
                          const float* state) {
      float* out = row(output);
      const float* in = gates + position * cells;
      const float* weight = Input(ctx, peephole);
      IndependentLoop(cells, [=](int64_t j) { out[j] = in[j] + bias; });
      if (use_peephole_) IndependentLoop(cells, [=](int64_t j) { out[j] += state[j] * weight[j]; });
      Activate(FusedActivation::kSigmoid, out, cells);
      return out;
    };
    const auto squash = [&](OutputIndex output, const float* in) {
      std::copy_n(in, cells, row(output));
      Activate(FusedActivation::kTanh, row(output), cells);
      return row(output);
    };

    const float* input = gate(kI, 0, 0, kWci, previous);
    const float* forget = gate(kF, is_v2_ ? 1 : 2, forget_bias_, kWcf, previous);
    const float* candidate = squash(kCi, gates + (is_v2_ ? 2 : 1) * cells);
    float* cell = row(kCs);
    IndependentLoop(
        cells, [=](int64_t j) { cell[j] = candidate[j] * input[j] + previous[j] * forget[j]; });
    if (const float clip = cell_clip_; clip > 0) {
      IndependentLoop(cells, [=](int64_t j) { cell[j] = std::clamp(cell[j], -clip, clip); });
    }
    const float* output = gate(kO, 3, 0, kWco, cell);
    const float* squashed = squash(kCo, cell);
    float* hidden = row(kH);
    IndependentLoop(cells, [=](int64_t j) { hidden[j] = squashed[j] * output[j]; });
  }

  int x_;       // its position among the inputs
  bool is_v2_;  // the forget gate then comes before the candidate, not after it
  bool use_peephole_;
  float forget_bias_;
  float cell_clip_;
  GateWeights weights_;
};

class Gru : public Kernel {
 public:
  explicit Gru(KernelSetup& setup) : gate_weights_(setup, 2, 2), candidate_weights_(setup, 3, 1) {}

  void Compute(KernelContext& ctx) override {
    const Shape shape = ctx.InferShapes()[0];
    float* reset = ctx.Allocate(0, shape).data<float>();
    float* update = ctx.Allocate(1, shape).data<float>();
    float* candidate = ctx.Allocate(2, shape).data<float>();
    float* hidden = ctx.Allocate(3, shape).data<float>();
    const int64_t batch = shape[0], cells = shape[1], size = batch * cells;
    if (size == 0) return;
    const float* previous = ctx.input(1).data<float>();
    const auto layer = [&](const GateWeights& source, const float* state, int bias, float* out,
                           FusedActivation::Kind activation) {
      GateWeights::Parts storage;
      const GateWeights::Parts& weights = source.Get(ctx, 1, storage);
      weights.input.Multiply(ctx.input(0).data<float>(), batch, ctx.input(bias).data<float>(), out);
      weights.state.Multiply(state, batch, nullptr, out, activation);
    };

    const AlignedArray<float> gates(2 * size);
    layer(gate_weights_, previous, 4, gates.data(), FusedActivation::kSigmoid);
    for (int64_t at = 0; at < size; at += cells) {
      std::copy_n(&gates[2 * at], cells, reset + at);
      std::copy_n(&gates[2 * at + cells], cells, update + at);
    }
    IndependentLoop(size, [=](int64_t i) { hidden[i] = previous[i] * reset[i]; });
    layer(candidate_weights_, hidden, 5, candidate, FusedActivation::kTanh);
    IndependentLoop(size, [=](int64_t i) {
      hidden[i] = update[i] * (previous[i] - candidate[i]) + candidate[i];
    });
  }

 private:
  GateWeights gate_weights_;
  GateWeights candidate_weights_;
};

}  // namespace

TFC_KERNELS(rnn, rnn) {
  TFC_KERNEL(LSTMBlockCell, Make<Lstm>).Types("T", DType::kFloat32).ViaFloat32("T");
  TFC_KERNEL(BlockLSTM, Make<Lstm>).Types("T", DType::kFloat32).ViaFloat32("T");
  TFC_KERNEL(BlockLSTMV2, Make<Lstm>).Types("T", DType::kFloat32).ViaFloat32("T");
  TFC_KERNEL(GRUBlockCell, Make<Gru>).Types("T", DType::kFloat32);
}

}  // namespace tfcore
