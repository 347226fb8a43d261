// Each distribution has up to three ops: one with a stream of its own, a stateless one that takes
// a seed, and a stateless V2 that takes a key and a counter. The kernels rely on these checks.
#include "core/op_registry.h"

namespace tfcore {
namespace {

// Checks the inputs that name the stream or bound the samples, whichever of them the op has.
void CheckInputs(const ShapeContext& c) {
  for (int i = 0; i < c.num_inputs(); ++i) {
    const std::string& name = c.node().InputArg(i).name;
    if (name == "seed") Merge(c.input(i), {2}, "the actual and due shapes of seed");
    if (name == "key") Merge(c.input(i), {1}, "the actual and due shapes of key");
    if (name == "counter") WithRank(c.input(i), 1, "counter");
    if (name == "alg" || name == "minval" || name == "maxval" || name == "num_samples") {
      WithRank(c.input(i), 0, name.c_str());
    }
  }
}

void SamplesShape(ShapeContext& c) {
  CheckInputs(c);
  c.set_output(0, c.ValueAsShape(0));
}

// The shape that is asked for, followed by that of the distribution's parameter.
void SamplesOfEachShape(ShapeContext& c) { c.set_output(0, c.ValueAsShape(0).Append(c.input(1))); }

void SkipShape(ShapeContext& c) {
  CheckInputs(c);
  WithRank(c.input(2), 0, "delta");
  c.set_output(0, {3});
}

void ShuffleShape(ShapeContext& c) {
  CheckInputs(c);
  c.set_output(0, c.input(0));
}

void MultinomialShape(ShapeContext& c) {
  CheckInputs(c);
  const int64_t count = c.value(1) ? c.value(1)->ToInt("num_samples") : kUnknownDim;
  TFC_REQUIRE(count >= 0 || !c.value(1), "num_samples must not be negative, but is ", count);
  c.set_output(0, {WithRank(c.input(0), 2, "logits")[0], count});
}

void KeyCounterShape(ShapeContext& c) {
  CheckInputs(c);
  c.set_output(0, {1});
  c.set_output(1, {2});
  if (c.num_outputs() == 3) c.set_output(2, {});
}

constexpr const char* kSeedType = "Tseed: {int32, int64} = DT_INT64";
constexpr const char* kFloatType = "dtype: {half, bfloat16, float, double} = DT_FLOAT";
constexpr const char* kFullIntType = "dtype: {int32, int64, uint32, uint64} = DT_UINT64";
constexpr const char* kClassType = "output_dtype: {int32, int64} = DT_INT64";

void DeclareStateful(OpRegistry& ops) {
  const auto add = [&](const char* name) -> OpBuilder& {
    return ops.Add(name).Attr("seed: int = 0").Attr("seed2: int = 0").Stateful();
  };
  for (const char* name : {"RandomUniform", "RandomStandardNormal", "TruncatedNormal"}) {
    add(name)
        .In("shape: T")
        .Out("output: dtype")
        .Attr("dtype: {half, bfloat16, float, double}")
        .Attr("T: {int32, int64}")
        .ShapeFn(SamplesShape);
  }
  add("RandomUniformInt")
      .In("shape: T")
      .In("minval: Tout")
      .In("maxval: Tout")
      .Out("output: Tout")
      .Attr("Tout: {int32, int64}")
      .Attr("T: {int32, int64}")
      .ShapeFn(SamplesShape);
  add("RandomGamma")
      .In("shape: S")
      .In("alpha: T")
      .Out("output: T")
      .Attr("S: {int32, int64}")
      .Attr("T: {half, float, double}")
      .ShapeFn(SamplesOfEachShape);
  add("RandomPoissonV2")
      .In("shape: S")
      .In("rate: R")
      .Out("output: dtype")
      .Attr("S: {int32, int64}")
      .Attr("R: {half, float, double, int32, int64} = DT_DOUBLE")
      .Attr("dtype: {half, float, double, int32, int64} = DT_INT64")
      .ShapeFn(SamplesOfEachShape);
  ops.Add("RngReadAndSkip")
      .In("resource: resource")
      .In("alg: int32")
      .In("delta: uint64")
      .Out("value: int64")
      .ShapeFn(SkipShape);
  add("RandomShuffle").In("value: T").Out("output: T").Attr("T: type").ShapeFn(ShuffleShape);
  add("Multinomial")
      .In("logits: T")
      .In("num_samples: int32")
      .Out("output: output_dtype")
      .Attr("T: realnumbertype")
      .Attr(kClassType)
      .ShapeFn(MultinomialShape);
}

void DeclareSeeded(OpRegistry& ops) {
  const auto add = [&](const char* name, const char* dtype) -> OpBuilder& {
    return ops.Add(name)
        .In("shape: T")
        .In("seed: Tseed")
        .Out("output: dtype")
        .Attr(dtype)
        .ShapeFn(SamplesShape);
  };
  constexpr const char* kShapeType = "T: {int32, int64} = DT_INT32";
  for (const char* name :
       {"StatelessRandomUniform", "StatelessRandomNormal", "StatelessTruncatedNormal"}) {
    add(name, kFloatType).Attr(kShapeType).Attr(kSeedType);
  }
  add("StatelessRandomUniformInt", "dtype: {int32, int64}")
      .In("minval: dtype")
      .In("maxval: dtype")
      .Attr("T: {int32, int64}")
      .Attr(kSeedType);
  add("StatelessRandomUniformFullInt", kFullIntType)
      .Attr(kShapeType)
      .Attr("Tseed: {int32, int64, uint32, uint64} = DT_INT64");
  add("StatelessRandomGammaV2", "dtype: {float16, float32, float64}")
      .In("alpha: dtype")
      .Attr("T: {int32, int64}")
      .Attr(kSeedType);
  ops.Add("StatelessRandomPoisson")
      .In("shape: T")
      .In("seed: Tseed")
      .In("lam: Rtype")
      .Out("output: dtype")
      .Attr("Rtype: {half, float, double, int32, int64}")
      .Attr("dtype: {half, float, double, int32, int64}")
      .Attr("T: {int32, int64}")
      .Attr(kSeedType)
      .ShapeFn(SamplesShape);
  ops.Add("StatelessRandomBinomial")
      .In("shape: S")
      .In("seed: Tseed")
      .In("counts: T")
      .In("probs: T")
      .Out("output: dtype")
      .Attr("S: {int32, int64}")
      .Attr(kSeedType)
      .Attr("T: {half, float, double, int32, int64} = DT_DOUBLE")
      .Attr("dtype: {half, float, double, int32, int64} = DT_INT64")
      .ShapeFn(SamplesShape);
  ops.Add("StatelessMultinomial")
      .In("logits: T")
      .In("num_samples: int32")
      .In("seed: Tseed")
      .Out("output: output_dtype")
      .Attr("T: realnumbertype")
      .Attr(kSeedType)
      .Attr(kClassType)
      .ShapeFn(MultinomialShape);
}

void DeclareKeyed(OpRegistry& ops) {
  const auto keyed = [&](const char* name, const char* first_input) -> OpBuilder& {
    return ops.Add(name).In(first_input).In("key: uint64").In("counter: uint64").In("alg: int32");
  };
  const auto add = [&](const char* name, const char* dtype) -> OpBuilder& {
    return keyed(name, "shape: Tshape")
        .Out("output: dtype")
        .Attr(dtype)
        .Attr("Tshape: {int32, int64} = DT_INT32")
        .ShapeFn(SamplesShape);
  };
  for (const char* name :
       {"StatelessRandomUniformV2", "StatelessRandomNormalV2", "StatelessTruncatedNormalV2"}) {
    add(name, kFloatType);
  }
  add("StatelessRandomUniformIntV2", "dtype: {int32, int64, uint32, uint64}")
      .In("minval: dtype")
      .In("maxval: dtype");
  add("StatelessRandomUniformFullIntV2", kFullIntType);
  keyed("StatelessRandomGammaV3", "shape: shape_dtype")
      .In("alpha: dtype")
      .Out("output: dtype")
      .Attr("dtype: {float16, float32, float64}")
      .Attr("shape_dtype: {int32, int64} = DT_INT32")
      .ShapeFn(SamplesShape);
  keyed("StatelessShuffle", "value: T").Out("output: T").Attr("T: type").ShapeFn(ShuffleShape);

  const auto from_seed = [&](const char* name) -> OpBuilder& {
    return ops.Add(name)
        .In("seed: Tseed")
        .Out("key: uint64")
        .Out("counter: uint64")
        .Attr(kSeedType)
        .ShapeFn(KeyCounterShape);
  };
  from_seed("StatelessRandomGetKeyCounter");
  from_seed("StatelessRandomGetKeyCounterAlg").Out("alg: int32");
  ops.Add("StatelessRandomGetAlg").Out("alg: int32").Stateful().ShapeFn(shapes::Scalars);
}

}  // namespace

TFC_OPS(random, random) {
  DeclareStateful(ops);
  DeclareSeeded(ops);
  DeclareKeyed(ops);
}

}  // namespace tfcore
