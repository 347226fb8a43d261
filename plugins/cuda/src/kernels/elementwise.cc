// Arithmetic, activations and casts.
#include "base/registry.h"
#include "kernels/map.h"
#include "scalar/functions.h"

namespace tfcore::gpu {
namespace {

TFC_SCALAR_FUNCTION(Add, (T x, T y), x + y);
TFC_SCALAR_FUNCTION(Sub, (T x, T y), x - y);
TFC_SCALAR_FUNCTION(Mul, (T x, T y), T(x) * y);
TFC_SCALAR_FUNCTION(Div, (T x, T y), x / y);
TFC_SCALAR_FUNCTION(Pow, (T x, T y), std::pow(x, y));
TFC_SCALAR_FUNCTION(Xlogy, (T x, T y), x == 0 ? 0 : x * std::log(y));
TFC_SCALAR_FUNCTION(Neg, (T x), -x);
TFC_SCALAR_FUNCTION(Abs, (T x), std::abs(x));
TFC_SCALAR_FUNCTION(Sign, (T x), x > 0 ? 1 : x < 0 ? -1 : std::abs(x));
TFC_SCALAR_FUNCTION(Square, (T x), T(x) * x);
TFC_SCALAR_FUNCTION(Sqrt, (T x), std::sqrt(x));
TFC_SCALAR_FUNCTION(Rsqrt, (T x), 1 / std::sqrt(x));
TFC_SCALAR_FUNCTION(Reciprocal, (T x), 1 / x);
TFC_SCALAR_FUNCTION(Floor, (T x), std::floor(x));
TFC_SCALAR_FUNCTION(Ceil, (T x), std::ceil(x));
TFC_SCALAR_FUNCTION(Round, (T x), std::rint(x));
TFC_SCALAR_FUNCTION(Exp, (T x), std::exp(x));
TFC_SCALAR_FUNCTION(Expm1, (T x), std::expm1(x));
TFC_SCALAR_FUNCTION(Log, (T x), std::log(x));
TFC_SCALAR_FUNCTION(Log1p, (T x), std::log1p(x));
TFC_SCALAR_FUNCTION(Sin, (T x), std::sin(x));
TFC_SCALAR_FUNCTION(Cos, (T x), std::cos(x));
TFC_SCALAR_FUNCTION(Tanh, (T x), std::tanh(x));
TFC_SCALAR_FUNCTION(Erf, (T x), std::erf(x));
TFC_SCALAR_FUNCTION(Erfc, (T x), std::erfc(x));

template <typename Function>
void Unary(Context& ctx) {
  const Tensor x = ctx.Input(0);
  Map<float, float>(ctx, Function(), x, ctx.Output(0, x.dims));
}

// For gradients, which do not broadcast. Those that take a result need only equal sizes.
template <typename Function>
void OnPairs(Context& ctx, Function function, bool needs_one_shape = true) {
  const Tensor a = ctx.Input(0), b = ctx.Input(1);
  TFC_REQUIRE(needs_one_shape ? a.dims == b.dims : a.size() == b.size(),
              "the inputs must have one shape, not ", a.dims, " and ", b.dims);
  const float *x = a.data<float>(), *y = b.data<float>();
  float* z = ctx.Output(0, a.dims).data<float>();
  ForEach(ctx, a.size(), [=] TFC_DEVICE(int64_t i) { z[i] = function(x[i], y[i]); });
}

template <typename Function>
void Gradient(Context& ctx) {
  OnPairs(ctx, Function());
}

template <typename Function>
void FromResult(Context& ctx) {
  OnPairs(ctx, Function(), false);
}

// Both the kernel of an op with the attribute `alpha`, and its function.
struct Leaky {
  explicit Leaky(Attrs attrs) : alpha(attrs.Float("alpha")) {}

  TFC_DEVICE float operator()(float x) const { return scalar::LeakyRelu()(x, alpha); }
  TFC_DEVICE float operator()(float dy, float x) const {
    return scalar::LeakyReluGrad()(dy, x, alpha);
  }
  void operator()(Context& ctx) const {
    if (ctx.num_inputs() == 2) return OnPairs(ctx, *this);
    const Tensor x = ctx.Input(0);
    Map<float, float>(ctx, *this, x, ctx.Output(0, x.dims));
  }

  float alpha;
};

void AddN(Context& ctx) {
  const Tensor first = ctx.Input(0);
  if (ctx.num_inputs() == 1) return ctx.SetOutput(0, first);
  const Tensor sum = ctx.Output(0, first.dims);
  for (int i = 1; i < ctx.num_inputs(); ++i) {
    const Tensor term = ctx.Input(i);
    TFC_REQUIRE(term.dims == first.dims, "input ", i, " has shape ", term.dims,
                ", but input 0 has shape ", first.dims);
    AddOrSubtract(ctx, false, i == 1 ? first : sum, term, sum);
  }
}

void ClipByValue(Context& ctx) {
  const Tensor input = ctx.Input(0), lows = ctx.Input(1), highs = ctx.Input(2);
  const Dims& dims = input.dims;
  for (const Tensor* bound : {&lows, &highs}) {
    TFC_REQUIRE(bound->rank() == 0 || bound->dims == dims,
                "a bound must be a scalar or have shape ", dims, ", not ", bound->dims);
  }
  const Layout<2> layout(dims, View(lows).BroadcastTo(dims).strides,
                         View(highs).BroadcastTo(dims).strides);
  const float *x = input.data<float>(), *low = lows.data<float>(), *high = highs.data<float>();
  float* y = ctx.Output(0, dims).data<float>();
  ForEach(ctx, layout.size, [=] TFC_DEVICE(int64_t i) {
    const auto at = layout.At(i);
    y[i] = scalar::Larger(scalar::Smaller(x[i], high[at.of[1]]), low[at.of[0]]);
  });
}

template <typename To>
struct Converted {
  template <typename From>
  TFC_DEVICE To operator()(From x) const {
    return static_cast<To>(x);
  }
};

template <typename From, typename To, typename Function = Converted<To>>
void Cast(Context& ctx) {
  const Tensor x = ctx.Input(0);
  Map<From, To>(ctx, Function(), x, ctx.Output(0, x.dims));
}

template <void (*kCompute)(Context&)>
void RegisterCast(TF_DataType from, TF_DataType to) {
  Register<kCompute>("Cast", {{"SrcT", {from}}, {"DstT", {to}}});
}

template <void (*kCompute)(Context&)>
void RegisterFloat(const char* op) {
  Register<kCompute>(op, {{"T", kFloat}});
}

template <typename Function>
void RegisterOnNumbers(const char* op) {
  Register<BinaryOnNumbers<Function>>(op, {{"T", kNumbers}});
}

}  // namespace

void AddOrSubtract(Context& ctx, bool subtracts, const View& a, const View& b,
                   const Tensor& output) {
  if (output.type == TF_FLOAT)
    return subtracts ? Zip<float>(ctx, Sub(), a, b, output) : Zip<float>(ctx, Add(), a, b, output);
  subtracts ? Zip<int64_t>(ctx, Sub(), a, b, output) : Zip<int64_t>(ctx, Add(), a, b, output);
}

void RegisterElementwiseKernels() {
  using namespace scalar;
#define TFC_NAMED(Kind, Function) RegisterFloat<Kind<Function>>(#Function)
  for (const char* op : {"Add", "AddV2"}) RegisterOnNumbers<Add>(op);
  RegisterOnNumbers<Sub>("Sub");
  RegisterOnNumbers<Mul>("Mul");
  RegisterOnNumbers<Maximum>("Maximum");
  RegisterOnNumbers<Minimum>("Minimum");
  Register<AddN>("AddN", {{"T", kNumbers}});
  RegisterFloat<ClipByValue>("ClipByValue");
  for (const char* op : {"Div", "RealDiv"}) RegisterFloat<Binary<Div>>(op);
  for (const char* op : {"Inv", "Reciprocal"}) RegisterFloat<Unary<Reciprocal>>(op);
  for (const char* op : {"Rint", "Round"}) RegisterFloat<Unary<Round>>(op);
  for (const char* op : {"LeakyRelu", "LeakyReluGrad"}) Register<Leaky>(op, {{"T", kFloat}});
  TFC_NAMED(Binary, DivNoNan);
  TFC_NAMED(Binary, MulNoNan);
  TFC_NAMED(Binary, Pow);
  TFC_NAMED(Binary, SquaredDifference);
  TFC_NAMED(Binary, Xdivy);
  TFC_NAMED(Binary, Xlogy);
  TFC_NAMED(Unary, Abs);
  TFC_NAMED(Unary, Ceil);
  TFC_NAMED(Unary, Cos);
  TFC_NAMED(Unary, Elu);
  TFC_NAMED(Unary, Erf);
  TFC_NAMED(Unary, Erfc);
  TFC_NAMED(Unary, Exp);
  TFC_NAMED(Unary, Expm1);
  TFC_NAMED(Unary, Floor);
  TFC_NAMED(Unary, Log);
  TFC_NAMED(Unary, Log1p);
  TFC_NAMED(Unary, Neg);
  TFC_NAMED(Unary, Relu);
  TFC_NAMED(Unary, Relu6);
  TFC_NAMED(Unary, Rsqrt);
  TFC_NAMED(Unary, Selu);
  TFC_NAMED(Unary, Sigmoid);
  TFC_NAMED(Unary, Sign);
  TFC_NAMED(Unary, Sin);
  TFC_NAMED(Unary, Softplus);
  TFC_NAMED(Unary, Softsign);
  TFC_NAMED(Unary, Sqrt);
  TFC_NAMED(Unary, Square);
  TFC_NAMED(Unary, Tanh);
  TFC_NAMED(Gradient, EluGrad);
  TFC_NAMED(FromResult, ReciprocalGrad);
  TFC_NAMED(Gradient, ReluGrad);
  TFC_NAMED(Gradient, Relu6Grad);
  TFC_NAMED(FromResult, RsqrtGrad);
  TFC_NAMED(Gradient, SeluGrad);
  TFC_NAMED(FromResult, SigmoidGrad);
  TFC_NAMED(Gradient, SoftplusGrad);
  TFC_NAMED(Gradient, SoftsignGrad);
  TFC_NAMED(FromResult, SqrtGrad);
  TFC_NAMED(FromResult, TanhGrad);
#undef TFC_NAMED

  RegisterCast<Cast<bool, float>>(TF_BOOL, TF_FLOAT);
  RegisterCast<Cast<uint8_t, float>>(TF_UINT8, TF_FLOAT);
  RegisterCast<Cast<int32_t, float>>(TF_INT32, TF_FLOAT);
  RegisterCast<Cast<int64_t, float>>(TF_INT64, TF_FLOAT);
  RegisterCast<Cast<float, bool>>(TF_FLOAT, TF_BOOL);
  RegisterCast<Cast<float, double>>(TF_FLOAT, TF_DOUBLE);
  RegisterCast<Cast<float, int32_t, ToInteger<int32_t>>>(TF_FLOAT, TF_INT32);
  RegisterCast<Cast<float, int64_t, ToInteger<int64_t>>>(TF_FLOAT, TF_INT64);
}

}  // namespace tfcore::gpu
