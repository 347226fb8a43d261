// Random numbers and random orders. Equal seeds give what they give in TensorFlow.
#include <deque>

#include "base/platform/entropy.h"
#include "ops/data/dataset.h"
#include "scalar/philox.h"

namespace tfcore {
namespace {

using namespace data;
using random::Philox;
using random::Words;

// Gives each pass over a dataset its stream.
class Streams final : public RefCounted {
 public:
  Streams(const KernelContext& ctx, bool differ) : first_(FromSeeds(ctx)), differ_(differ) {}

  Words ForNextPass() {
    if (!differ_) return Words(first_);
    const Lock lock(mutex_);
    const uint32_t seed = seeds_.Next();
    return Words({seed, 0, seeds_.Next()});
  }

 private:
  static Philox FromSeeds(const KernelContext& ctx) {
    int64_t seeds[] = {InputInt(ctx, "seed"), InputInt(ctx, "seed2")};
    if (seeds[0] == 0 && seeds[1] == 0) {
      for (int64_t& seed : seeds) seed = static_cast<int64_t>(platform::RandomSeed());
    }
    return {static_cast<uint64_t>(seeds[0]), 0, static_cast<uint64_t>(seeds[1])};
  }

  const Philox first_;
  const bool differ_;
  Mutex mutex_;
  Words seeds_{first_};
};

void Random(KernelContext& ctx) {
  const AttrValue* differ = ctx.attrs().Find("rerandomize_each_iteration");
  const auto streams = MakeRef<Streams>(ctx, differ && differ->as_bool());
  SetDataset(ctx, kInfinite, [=] {
    return MakeCursor([words = streams->ForNextPass()](RunEnvironment&, Element& out) mutable {
      out = {Tensor::Scalar(int64_t{words.Next()})};
      return true;
    });
  });
}

void Shuffle(KernelContext& ctx) {
  const Ref<Dataset> input = InputDataset(ctx);
  const bool takes_all = InputInt(ctx, "buffer_size") == kUnknown;
  const int64_t capacity = takes_all ? INT64_MAX : InputPositive(ctx, "buffer_size");
  const auto streams = MakeRef<Streams>(ctx, ctx.attrs().GetBool("reshuffle_each_iteration"));
  SetDataset(ctx, input->cardinality, [=] {
    return MakeCursor([capacity, cursor = input->Begin(), words = streams->ForNextPass(),
                       buffer = std::deque<Element>()](RunEnvironment& run, Element& out) mutable {
      while (std::ssize(buffer) < capacity && Pull(cursor, run, out)) {
        buffer.push_back(std::move(out));
      }
      if (buffer.empty()) return false;
      buffer.front().swap(buffer[words.Next() % buffer.size()]);
      out = std::move(buffer.front());
      buffer.pop_front();
      return true;
    });
  });
}

}  // namespace

TFC_KERNELS(data, shuffle) {
  TFC_KERNEL(RandomDataset, Random);
  TFC_KERNEL(RandomDatasetV2, Random);
  TFC_KERNEL(ShuffleDataset, Shuffle);
  TFC_KERNEL(ShuffleDatasetV3, Shuffle);
}

}  // namespace tfcore
