// A kernel is a source of streams together with a use for one.
#include <algorithm>
#include <array>

#include "base/platform/entropy.h"
#include "base/platform/fork.h"
#include "core/convert.h"
#include "core/copy.h"
#include "core/kernel.h"
#include "ops/common/variable_inputs.h"
#include "ops/random/distributions.h"
#include "ops/random/sampling.h"

namespace tfcore {
namespace {

using random::Distribution;
using random::Philox;

// The values of the input `alg`.
constexpr int32_t kPhilox = 1;
constexpr int32_t kAutoSelect = 3;

// Gives a stream, given the number of its blocks that the caller reserves.
using Source = FunctionRef<Philox(uint64_t blocks)>;
using Draw = void (*)(KernelContext& ctx, Source source);

Tensor& AllocateSamples(KernelContext& ctx) { return ctx.Allocate(0, ctx.input(0).ToShape()); }

template <Distribution kDistribution>
void Samples(KernelContext& ctx, Source source) {
  Tensor& result = AllocateSamples(ctx);
  random::Sample(kDistribution, source(result.size() * random::kBlocksPerSample), result);
}
constexpr Draw kUniform = Samples<Distribution::kUniform>;
constexpr Draw kNormal = Samples<Distribution::kNormal>;
constexpr Draw kTruncatedNormal = Samples<Distribution::kTruncatedNormal>;

void Range(KernelContext& ctx, Source source) {
  Tensor& result = AllocateSamples(ctx);
  const int last = ctx.num_inputs() - 1;
  random::SampleRange(ctx.input(last - 1), ctx.input(last),
                      source(result.size() * random::kBlocksPerSample), result);
}

// For a distribution whose one parameter is the last input. A stateful op adds its axes to `shape`.
template <void (*kSample)(const Tensor& parameter, Philox stream, Tensor& result)>
void WithParameter(KernelContext& ctx, Source source) {
  const Tensor& parameter = ctx.input(ctx.num_inputs() - 1);
  Shape shape = ctx.input(0).ToShape();
  if (ctx.num_inputs() == 2) shape.Append(parameter.shape());
  Tensor& result = ctx.Allocate(0, shape);
  kSample(parameter, source(result.size() * random::kBlocksPerSample), result);
}
constexpr Draw kGamma = WithParameter<random::SampleGamma>;
constexpr Draw kPoisson = WithParameter<random::SamplePoisson>;

void Binomial(KernelContext& ctx, Source source) {
  const Shape shape = Broadcast(ctx.input(2).shape(), ctx.input(3).shape());
  Tensor& result = AllocateSamples(ctx);
  random::SampleBinomial(BroadcastTo(ctx.input(2), shape), BroadcastTo(ctx.input(3), shape),
                         source(result.size() * random::kBlocksPerSample), result);
}

void Classes(KernelContext& ctx, Source source) {
  Tensor& result = ctx.Allocate(0, ctx.InferShapes()[0]);
  const uint64_t words = result.dim(0) * ((result.dim(1) + 3) / 4 * 4) * 2;
  random::SampleClasses(ctx.input(0), source(words * random::kBlocksPerSample), result);
}

void Shuffle(KernelContext& ctx, Source source) {
  const Tensor& input = ctx.input(0);
  const int64_t words = input.size() <= 1 ? 0 : input.dim(0) - 1;
  ctx.set_output(0, random::Shuffled(input, source((words + 3) / 4)));
}

// The node's own stream, which each run advances. Without seeds it differs from kernel to kernel,
// and from a process to its forked children.
class StatefulKernel : public Kernel {
 public:
  StatefulKernel(const AttrMap& attrs, Draw draw) : draw_(draw) {
    seeds_ = {static_cast<uint64_t>(attrs.GetInt("seed")),
              static_cast<uint64_t>(attrs.GetInt("seed2"))};
    is_seeded_ = seeds_[0] != 0 || seeds_[1] != 0;
    if (is_seeded_) return;
    for (uint64_t& seed : seeds_) seed = platform::RandomSeed();
  }

  void Compute(KernelContext& ctx) override {
    draw_(ctx, [&](uint64_t blocks) {
      const uint64_t key = is_seeded_ ? seeds_[0] : seeds_[0] ^ platform::ForkToken();
      return Philox(key, used_.fetch_add(blocks, std::memory_order_relaxed), seeds_[1]);
    });
  }

 private:
  Draw draw_;
  std::array<uint64_t, 2> seeds_;
  bool is_seeded_ = false;
  std::atomic<uint64_t> used_{0};
};

template <Draw kDraw>
Kernel* Stateful(KernelSetup& setup) {
  return new StatefulKernel(setup.attrs(), kDraw);
}

Philox StreamOfSeed(const Tensor& seed) {
  const Tensor halves = Convert(seed, DType::kUInt64);
  return random::StreamOfSeed(halves.data<uint64_t>()[0], halves.data<uint64_t>()[1]);
}

template <Draw kDraw>
void Seeded(KernelContext& ctx) {
  ctx.InferShapes();
  kDraw(ctx,
        [&](uint64_t) { return StreamOfSeed(ctx.input(ctx.node().InputRange("seed").begin)); });
}

void RequirePhilox(const Tensor& alg) {
  const int32_t algorithm = alg.scalar<int32_t>("alg");
  TFC_REQUIRE(algorithm == kPhilox || algorithm == kAutoSelect, "alg must be ", kPhilox,
              " (Philox) or ", kAutoSelect, " (automatic), but is ", algorithm);
}

// The variable holds the two halves of the counter, and then the key.
void ReadAndSkip(KernelContext& ctx) {
  RequirePhilox(ctx.input(1));
  const uint64_t blocks = ctx.input(2).scalar<uint64_t>("delta") * random::kBlocksPerSample;
  int64_t* before = ctx.Allocate(0, {3}).data<int64_t>();
  InputVariable(ctx, 0, DType::kInt64).Update([&](Tensor& state) {
    TFC_REQUIRE(state.rank() == 1 && state.size() >= 3,
                "a generator's state must be a vector of 3 integers, but has shape ",
                state.shape());
    int64_t* words = state.data<int64_t>();
    std::copy_n(words, 3, before);
    const Philox after = Philox(0, words[0], words[1]).Skipped(blocks);
    words[0] = static_cast<int64_t>(after.counter_low());
    words[1] = static_cast<int64_t>(after.counter_high());
  });
}

Philox StreamOfKey(const KernelContext& ctx) {
  ctx.InferShapes();
  RequirePhilox(ctx.input(3));
  const std::span<const uint64_t> counter = ctx.input(2).span<uint64_t>();
  TFC_REQUIRE(counter.size() >= 2, "counter needs 2 elements, but has ", counter.size());
  return {*ctx.input(1).data<uint64_t>(), counter[0], counter[1]};
}

template <Draw kDraw>
void Keyed(KernelContext& ctx) {
  kDraw(ctx, [&](uint64_t) { return StreamOfKey(ctx); });
}

void GetAlg(KernelContext& ctx) { ctx.set_output(ctx.num_outputs() - 1, Tensor::Scalar(kPhilox)); }

void GetKeyCounter(KernelContext& ctx) {
  ctx.InferShapes();
  const Philox stream = StreamOfSeed(ctx.input(0));
  *ctx.Allocate(0, {1}).data<uint64_t>() = stream.key();
  uint64_t* counter = ctx.Allocate(1, {2}).data<uint64_t>();
  counter[0] = stream.counter_low();
  counter[1] = stream.counter_high();
  if (ctx.num_outputs() == 3) GetAlg(ctx);
}

constexpr TypeSet kLogitTypes = kHalfTypes | kFloatTypes;

}  // namespace

TFC_KERNELS(random, random) {
  TFC_KERNEL(RandomUniform, Stateful<kUniform>);
  TFC_KERNEL(RandomUniformInt, Stateful<Range>);
  TFC_KERNEL(RandomStandardNormal, Stateful<kNormal>);
  TFC_KERNEL(TruncatedNormal, Stateful<kTruncatedNormal>);
  TFC_KERNEL(RandomGamma, Stateful<kGamma>);
  TFC_KERNEL(RandomPoissonV2, Stateful<kPoisson>);
  TFC_KERNEL(RngReadAndSkip, ReadAndSkip);
  TFC_KERNEL(RandomShuffle, Stateful<Shuffle>);
  TFC_KERNEL(Multinomial, Stateful<Classes>).Types("T", kLogitTypes);

  TFC_KERNEL(StatelessRandomUniform, Seeded<kUniform>);
  TFC_KERNEL(StatelessRandomUniformInt, Seeded<Range>);
  TFC_KERNEL(StatelessRandomUniformFullInt, Seeded<kUniform>);
  TFC_KERNEL(StatelessRandomNormal, Seeded<kNormal>);
  TFC_KERNEL(StatelessTruncatedNormal, Seeded<kTruncatedNormal>);
  TFC_KERNEL(StatelessRandomGammaV2, Seeded<kGamma>);
  TFC_KERNEL(StatelessRandomPoisson, Seeded<kPoisson>);
  TFC_KERNEL(StatelessRandomBinomial, Seeded<Binomial>);
  TFC_KERNEL(StatelessMultinomial, Seeded<Classes>).Types("T", kLogitTypes);

  TFC_KERNEL(StatelessRandomUniformV2, Keyed<kUniform>);
  TFC_KERNEL(StatelessRandomUniformIntV2, Keyed<Range>).Types("dtype", kIndexTypes);
  TFC_KERNEL(StatelessRandomUniformFullIntV2, Keyed<kUniform>);
  TFC_KERNEL(StatelessRandomNormalV2, Keyed<kNormal>);
  TFC_KERNEL(StatelessTruncatedNormalV2, Keyed<kTruncatedNormal>);
  TFC_KERNEL(StatelessRandomGammaV3, Keyed<kGamma>);
  TFC_KERNEL(StatelessShuffle, Keyed<Shuffle>);

  TFC_KERNEL(StatelessRandomGetKeyCounter, GetKeyCounter);
  TFC_KERNEL(StatelessRandomGetKeyCounterAlg, GetKeyCounter);
  TFC_KERNEL(StatelessRandomGetAlg, GetAlg);
}

}  // namespace tfcore
