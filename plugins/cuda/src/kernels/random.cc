// Random floats, from the same bits as on the CPU.
#include <atomic>
#include <random>

#include "base/registry.h"
#include "kernels/launch.h"
#include "scalar/samples.h"

namespace tfcore::gpu {
namespace {

using random::Philox;

enum class Distribution { kUniform, kNormal, kTruncatedNormal };

Tensor AllocateSamples(Context& ctx) { return ctx.Output(0, ctx.Input(0).Vector("shape")); }

// A thread draws the four samples that one block gives.
void Sample(Context& ctx, Distribution distribution, Philox stream, const Tensor& result) {
  constexpr uint64_t kStretch = random::kBlocksPerTruncatedGroup<float>;
  const int64_t size = result.size();
  float* samples = result.data<float>();
  ForEach(ctx, (size + 3) / 4, [=] TFC_DEVICE(int64_t group) {
    float* out = samples + 4 * group;
    const int64_t count = scalar::Smaller<int64_t>(size - 4 * group, 4);
    if (distribution == Distribution::kUniform) {
      random::Words words(stream.Skipped(group));
      for (int64_t i = 0; i < count; ++i) out[i] = random::UniformReal<float>(words);
    } else {
      const bool truncates = distribution == Distribution::kTruncatedNormal;
      random::DrawNormal<float>(stream.Skipped(truncates ? group * kStretch : group), out, count,
                                truncates ? 2 : INFINITY);
    }
  });
}

template <Distribution kDistribution>
class Stateful {
 public:
  explicit Stateful(Attrs attrs) : key_(attrs.Int("seed")), stream_(attrs.Int("seed2")) {
    if (key_ != 0 || stream_ != 0) return;
    std::random_device entropy;
    for (uint64_t* seed : {&key_, &stream_}) *seed = uint64_t{entropy()} << 32 | entropy();
  }

  void operator()(Context& ctx) {
    const Tensor result = AllocateSamples(ctx);
    const uint64_t first = used_.fetch_add(result.size() * random::kBlocksPerSample);
    Sample(ctx, kDistribution, Philox(key_, first, stream_), result);
  }

 private:
  uint64_t key_, stream_;
  std::atomic<uint64_t> used_{0};
};

template <Distribution kDistribution>
void Seeded(Context& ctx) {
  const Dims seed = ctx.Input(1).Vector("seed");
  TFC_REQUIRE(seed.size() == 2, "seed must have two elements, but is ", seed);
  Sample(ctx, kDistribution, random::StreamOfSeed(seed[0], seed[1]), AllocateSamples(ctx));
}

template <Distribution kDistribution>
void Keyed(Context& ctx) {
  const Dims key = ctx.Input(1).Vector("key"), counter = ctx.Input(2).Vector("counter");
  const int64_t algorithm = ctx.Input(3).Int("alg");
  TFC_REQUIRE(algorithm == 1 || algorithm == 3, "alg must be 1 (Philox) or 3 (automatic), but is ",
              algorithm);
  TFC_REQUIRE(key.size() == 1 && counter.size() >= 2, "key needs one element, and counter two");
  Sample(ctx, kDistribution, Philox(key[0], counter[0], counter[1]), AllocateSamples(ctx));
}

template <Distribution kDistribution>
void RegisterDistribution(const char* stateful, const char* seeded, const char* keyed) {
  const Constraints floats = {{"dtype", kFloat}};
  Register<Stateful<kDistribution>>(stateful, floats, {"shape"});
  Register<Seeded<kDistribution>>(seeded, floats, {"shape", "seed"});
  Register<Keyed<kDistribution>>(keyed, floats, {"shape", "key", "counter", "alg"});
}

}  // namespace

void RegisterRandomKernels() {
  RegisterDistribution<Distribution::kUniform>("RandomUniform", "StatelessRandomUniform",
                                               "StatelessRandomUniformV2");
  RegisterDistribution<Distribution::kNormal>("RandomStandardNormal", "StatelessRandomNormal",
                                              "StatelessRandomNormalV2");
  RegisterDistribution<Distribution::kTruncatedNormal>(
      "TruncatedNormal", "StatelessTruncatedNormal", "StatelessTruncatedNormalV2");
}

}  // namespace tfcore::gpu
