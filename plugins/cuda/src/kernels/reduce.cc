#include "kernels/reduce.h"

#include "base/registry.h"

namespace tfcore::gpu {

Reduction Reduction::Of(const View& view, const std::vector<bool>& is_reduced) {
  Dims dims[2], strides[2];
  bool is_along_rows = false;
  for (int axis = 0; axis < view.rank(); ++axis) {
    dims[is_reduced[axis]].push_back(view.dims[axis]);
    strides[is_reduced[axis]].push_back(view.strides[axis]);
    if (view.dims[axis] > 1) is_along_rows = is_reduced[axis];
  }
  return {Layout<1>(dims[0], strides[0]), Layout<1>(dims[1], strides[1]), is_along_rows};
}

Reduction Reduction::OfMatrix(int64_t rows, int64_t columns, bool along_rows) {
  const Layout<1> down(Dims{rows}, Dims{columns}), across(Dims{columns}, Dims{1});
  return along_rows ? Reduction{down, across, true} : Reduction{across, down, false};
}

float* SumOf(Context& ctx, const Reduction& plan, const float* x, float* out) {
  return Reduce<SumOp>(ctx, plan, Load<float>{x}, out);
}

float* MaxOf(Context& ctx, const Reduction& plan, const float* x, float* out) {
  return Reduce<MaxOp>(ctx, plan, Load<float>{x}, out);
}

namespace {

struct MinOp {
  using Value = float;
  TFC_DEVICE static float Identity() { return INFINITY; }
  TFC_DEVICE static float Combine(float a, float b) { return scalar::Minimum()(a, b); }
};

struct ProductOp {
  using Value = float;
  TFC_DEVICE static float Identity() { return 1; }
  TFC_DEVICE static float Combine(float a, float b) { return a * b; }
};

template <bool kIsAll>
struct LogicalOp {
  using Value = bool;
  TFC_DEVICE static bool Identity() { return kIsAll; }
  TFC_DEVICE static bool Combine(bool a, bool b) { return kIsAll ? a && b : a || b; }
};

void DivideInPlace(Context& ctx, const Tensor& tensor, float divisor) {
  float* x = tensor.data<float>();
  ForEach(ctx, tensor.size(), [=] TFC_DEVICE(int64_t i) { x[i] /= divisor; });
}

template <typename Op, bool kIsMean = false>
struct OverAxes {
  explicit OverAxes(Attrs attrs) : keeps_dims(attrs.Bool("keep_dims")) {}

  void operator()(Context& ctx) const {
    using Value = typename Op::Value;
    const Tensor x = ctx.Input(0), axes = ctx.Input(1);
    std::vector<bool> is_reduced(x.rank());
    for (const int64_t given : axes.Ints()) {
      const int axis = NormalizeAxis(given, x.rank());
      TFC_REQUIRE(!is_reduced[axis], "axis ", axis, " is given twice");
      is_reduced[axis] = true;
    }
    if (axes.size() == 0) return ctx.SetOutput(0, x);
    Dims dims;
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (!is_reduced[axis] || keeps_dims) dims.push_back(is_reduced[axis] ? 1 : x.dims[axis]);
    }
    const Tensor y = ctx.Output(0, dims);
    const Reduction plan = Reduction::Of(x, is_reduced);
    Reduce<Op>(ctx, plan, Load<Value>{x.data<Value>()}, y.data<Value>());
    if (kIsMean) DivideInPlace(ctx, y, static_cast<float>(plan.reduced.size));
  }

  bool keeps_dims;
};

struct Extreme {
  float value;
  int64_t position;
};

struct FirstLargestOp {
  using Value = Extreme;
  TFC_DEVICE static Extreme Identity() { return {-INFINITY, 0}; }
  // NaN never wins, since the identity is in every thread's first comparison.
  TFC_DEVICE static Extreme Combine(Extreme a, Extreme b) {
    return b.value > a.value || (b.value == a.value && b.position < a.position) ? b : a;
  }
};

// With a sign of -1, finds the smallest.
void FindLargest(Context& ctx, float sign) {
  const Tensor input = ctx.Input(0);
  const int axis = NormalizeAxis(ctx.Input(1).Int("the axis"), input.rank());
  TFC_REQUIRE(input.dims[axis] > 0, "axis ", axis, " of shape ", input.dims, " is empty");
  const Tensor output = ctx.Output(0, Without(input.dims, axis));
  const bool is_wide = output.type == TF_INT64;
  TFC_REQUIRE(is_wide || input.dims[axis] - 1 <= INT32_MAX, "positions along an axis of length ",
              input.dims[axis], " do not fit in int32");
  std::vector<bool> is_reduced(input.rank());
  is_reduced[axis] = true;
  const float* x = input.data<float>();
  const Extreme* found = Reduce<FirstLargestOp>(
      ctx, Reduction::Of(input, is_reduced),
      [=] TFC_DEVICE(Element e) { return Extreme{sign * x[e.offset], e.position}; });
  void* out = output.memory;
  ForEach(ctx, output.size(), [=] TFC_DEVICE(int64_t i) {
    if (is_wide) {
      static_cast<int64_t*>(out)[i] = found[i].position;
    } else {
      static_cast<int32_t*>(out)[i] = static_cast<int32_t>(found[i].position);
    }
  });
}

void ArgMax(Context& ctx) { FindLargest(ctx, 1); }
void ArgMin(Context& ctx) { FindLargest(ctx, -1); }

void L2Loss(Context& ctx) {
  const Tensor input = ctx.Input(0);
  const float* x = input.data<float>();
  Reduce<SumOp>(
      ctx, Reduction::OfMatrix(1, input.size(), true),
      [=] TFC_DEVICE(Element e) { return x[e.offset] * x[e.offset] / 2; },
      ctx.Output(0, {}).data<float>());
}

}  // namespace

void RegisterReductionKernels() {
  const HostArguments axes = {"reduction_indices"};
  Register<OverAxes<SumOp>>("Sum", {{"T", kFloat}}, axes);
  Register<OverAxes<SumOp, true>>("Mean", {{"T", kFloat}}, axes);
  Register<OverAxes<MaxOp>>("Max", {{"T", kFloat}}, axes);
  Register<OverAxes<MinOp>>("Min", {{"T", kFloat}}, axes);
  Register<OverAxes<ProductOp>>("Prod", {{"T", kFloat}}, axes);
  Register<OverAxes<LogicalOp<true>>>("All", {}, axes);
  Register<OverAxes<LogicalOp<false>>>("Any", {}, axes);
  Register<ArgMax>("ArgMax", {{"T", kFloat}, {"output_type", kIndices}}, {"dimension"});
  Register<ArgMin>("ArgMin", {{"T", kFloat}, {"output_type", kIndices}}, {"dimension"});
  Register<L2Loss>("L2Loss", {{"T", kFloat}});
}

}  // namespace tfcore::gpu
