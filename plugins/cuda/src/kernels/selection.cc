// Comparisons, logic, and choosing by their results.
#include "base/registry.h"
#include "kernels/map.h"
#include "scalar/functions.h"

namespace tfcore::gpu {
namespace {

TFC_SCALAR_FUNCTION(Less, (T x, T y), x < y);
TFC_SCALAR_FUNCTION(LessEqual, (T x, T y), x <= y);
TFC_SCALAR_FUNCTION(Greater, (T x, T y), x > y);
TFC_SCALAR_FUNCTION(GreaterEqual, (T x, T y), x >= y);
TFC_SCALAR_FUNCTION(Equal, (T x, T y), x == y);
TFC_SCALAR_FUNCTION(NotEqual, (T x, T y), x != y);
TFC_SCALAR_FUNCTION(And, (T x, T y), T(x) && y);
TFC_SCALAR_FUNCTION(Or, (T x, T y), x || y);
TFC_SCALAR_FUNCTION(Not, (T x), !x);
TFC_SCALAR_FUNCTION(IsNan, (T x), x != x);
TFC_SCALAR_FUNCTION(IsInf, (T x), std::abs(x) == INFINITY);
TFC_SCALAR_FUNCTION(IsFinite, (T x), std::abs(x) < INFINITY);

template <typename Function, typename T = float>
void Predicate(Context& ctx) {
  const Tensor x = ctx.Input(0);
  Map<T, bool>(ctx, Function(), x, ctx.Output(0, x.dims));
}

bool CanBroadcast(const Dims& a, const Dims& b) {
  for (auto x = a.rbegin(), y = b.rbegin(); x != a.rend() && y != b.rend(); ++x, ++y) {
    if (*x != *y && *x != 1 && *y != 1) return false;
  }
  return true;
}

template <typename Function>
struct Equality {
  explicit Equality(Attrs attrs) : is_strict(attrs.Bool("incompatible_shape_error")) {}

  void operator()(Context& ctx) const {
    if (is_strict || CanBroadcast(ctx.Input(0).dims, ctx.Input(1).dims))
      return BinaryOnNumbers<Function>(ctx);
    FillWithBits(ctx, ctx.Output(0, {}), Function()(0, 1));
  }

  bool is_strict;
};

template <typename Word>
void SelectWords(Context& ctx, const View& condition, const Tensor& a, const Tensor& b) {
  const Dims dims = Broadcast(condition.dims, Broadcast(a.dims, b.dims));
  const Layout<3> layout(dims, condition.BroadcastTo(dims).strides,
                         View(a).BroadcastTo(dims).strides, View(b).BroadcastTo(dims).strides);
  const bool* is_first = reinterpret_cast<const bool*>(condition.memory);
  const Word *x = a.data<Word>(), *y = b.data<Word>();
  Word* z = ctx.Output(0, dims).data<Word>();
  ForEach(ctx, layout.size, [=] TFC_DEVICE(int64_t i) {
    const auto at = layout.At(i);
    z[i] = is_first[at.of[0]] ? x[at.of[1]] : y[at.of[2]];
  });
}

void SelectV2(Context& ctx) {
  const Tensor a = ctx.Input(1);
  TFC_BY_SIZE(a.item_size(), SelectWords, ctx, ctx.Input(0), a, ctx.Input(2));
}

void Select(Context& ctx) {
  const Tensor condition = ctx.Input(0), a = ctx.Input(1), b = ctx.Input(2);
  TFC_REQUIRE(a.dims == b.dims, "the branches must have one shape, not ", a.dims, " and ", b.dims);
  Dims dims = condition.dims;
  TFC_REQUIRE(dims.empty() || dims == a.dims || dims == Part(a.dims, 0, 1), "a condition of shape ",
              dims, " picks neither all, the rows nor the elements of shape ", a.dims);
  dims.resize(a.rank(), 1);
  TFC_BY_SIZE(a.item_size(), SelectWords, ctx, View(condition, dims), a, b);
}

}  // namespace

void RegisterSelectionKernels() {
  Register<BinaryOnNumbers<Less>>("Less", {{"T", kNumbers}});
  Register<BinaryOnNumbers<LessEqual>>("LessEqual", {{"T", kNumbers}});
  Register<BinaryOnNumbers<Greater>>("Greater", {{"T", kNumbers}});
  Register<BinaryOnNumbers<GreaterEqual>>("GreaterEqual", {{"T", kNumbers}});
  Register<Equality<Equal>>("Equal", {{"T", kNumbers}});
  Register<Equality<NotEqual>>("NotEqual", {{"T", kNumbers}});
  Register<Binary<And, bool>>("LogicalAnd", {});
  Register<Binary<Or, bool>>("LogicalOr", {});
  Register<Predicate<Not, bool>>("LogicalNot", {});
  Register<Predicate<IsNan>>("IsNan", {{"T", kFloat}});
  Register<Predicate<IsInf>>("IsInf", {{"T", kFloat}});
  Register<Predicate<IsFinite>>("IsFinite", {{"T", kFloat}});
  Register<Select>("Select", {{"T", kMovable}});
  Register<SelectV2>("SelectV2", {{"T", kMovable}});
}

}  // namespace tfcore::gpu
