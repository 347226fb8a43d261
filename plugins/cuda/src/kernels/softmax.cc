// Softmax and cross-entropy, along the last axis.
#include "base/registry.h"
#include "kernels/reduce.h"

namespace tfcore::gpu {
namespace {

// Rows of logits, with what normalises each.
struct Logits {
  TFC_DEVICE float Probability(int64_t i) const {
    const int64_t row = i / classes;
    return std::exp(x[i] - largest[row]) / total[row];
  }
  TFC_DEVICE float LogProbability(int64_t i) const {
    const int64_t row = i / classes;
    return x[i] - largest[row] - std::log(total[row]);
  }

  const float *x, *largest, *total;
  int64_t classes;
};

Logits Normalise(Context& ctx, const float* x, int64_t rows, int64_t classes) {
  const Reduction plan = Reduction::OfMatrix(rows, classes, true);
  const float* largest = MaxOf(ctx, plan, x);
  const float* total = Reduce<SumOp>(
      ctx, plan, [=] TFC_DEVICE(Element e) { return std::exp(x[e.offset] - largest[e.result]); });
  return {x, largest, total, classes};
}

void SoftmaxOrItsLog(Context& ctx, bool is_log) {
  const Tensor input = ctx.Input(0);
  TFC_REQUIRE(input.rank() > 0, "the logits must not be a scalar");
  float* y = ctx.Output(0, input.dims).data<float>();
  if (input.size() == 0) return;
  const int64_t classes = input.dims.back();
  const Logits logits = Normalise(ctx, input.data<float>(), input.size() / classes, classes);
  ForEach(ctx, input.size(), [=] TFC_DEVICE(int64_t i) {
    y[i] = is_log ? logits.LogProbability(i) : logits.Probability(i);
  });
}

void Softmax(Context& ctx) { SoftmaxOrItsLog(ctx, false); }
void LogSoftmax(Context& ctx) { SoftmaxOrItsLog(ctx, true); }

void CrossEntropy(Context& ctx) {
  const View features = ctx.Input(0), given = ctx.Input(1);
  const Dims dims = Broadcast(features.dims, given.dims);
  TFC_REQUIRE(RankOf(dims) == 2, "the features and the labels must broadcast to a matrix, not to ",
              dims);
  const float* labels = Dense(ctx, given.BroadcastTo(dims)).floats();
  const Logits logits =
      Normalise(ctx, Dense(ctx, features.BroadcastTo(dims)).floats(), dims[0], dims[1]);
  Reduce<SumOp>(
      ctx, Reduction::OfMatrix(dims[0], dims[1], true),
      [=] TFC_DEVICE(Element e) { return -labels[e.offset] * logits.LogProbability(e.offset); },
      ctx.Output(0, {dims[0]}).data<float>());
  float* gradient = ctx.Output(1, dims).data<float>();
  ForEach(ctx, CountOf(dims),
          [=] TFC_DEVICE(int64_t i) { gradient[i] = logits.Probability(i) - labels[i]; });
}

// A label out of range makes its row NaN, as on TensorFlow's GPUs: an error would need a wait.
void SparseCrossEntropy(Context& ctx) {
  const Tensor features = ctx.Input(0).WithRank(2, "the features"), given = ctx.Input(1);
  const int64_t rows = features.dims[0], classes = features.dims[1];
  TFC_REQUIRE(given.dims == Dims{rows}, "features of shape ", features.dims,
              " need a label for each row, but the labels have shape ", given.dims);
  TFC_REQUIRE(classes > 0, "the features must have at least one class");
  const Indices labels(given);
  const Logits logits = Normalise(ctx, features.data<float>(), rows, classes);
  float* loss = ctx.Output(0, {rows}).data<float>();
  float* gradient = ctx.Output(1, features.dims).data<float>();
  ForEach(ctx, features.size(), [=] TFC_DEVICE(int64_t i) {
    const int64_t row = i / classes, column = i % classes, label = labels[row];
    const bool is_valid = label >= 0 && label < classes;
    gradient[i] = is_valid ? logits.Probability(i) - static_cast<float>(column == label) : NAN;
    if (column == 0) loss[row] = is_valid ? 0 - logits.LogProbability(i + label) : NAN;
  });
}

}  // namespace

void RegisterSoftmaxKernels() {
  Register<Softmax>("Softmax", {{"T", kFloat}});
  Register<LogSoftmax>("LogSoftmax", {{"T", kFloat}});
  Register<CrossEntropy>("SoftmaxCrossEntropyWithLogits", {{"T", kFloat}});
  Register<SparseCrossEntropy>("SparseSoftmaxCrossEntropyWithLogits", {{"T", kFloat}});
}

}  // namespace tfcore::gpu
