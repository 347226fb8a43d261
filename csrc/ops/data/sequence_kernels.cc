// Datasets that choose among the elements of others, and leave each as it is.
#include <algorithm>
#include <map>

#include "base/logging.h"
#include "ops/data/read_ahead.h"

namespace tfcore {
namespace {

using namespace data;

void Unchanged(KernelContext& ctx) {
  InputDataset(ctx);
  ctx.set_output(0, ctx.input(0));
}

std::vector<Ref<Dataset>> InputDatasets(const KernelContext& ctx, int first) {
  std::vector<Ref<Dataset>> datasets;
  for (int i = first; i < ctx.num_inputs(); ++i) datasets.push_back(InputDataset(ctx, i));
  return datasets;
}

void Take(KernelContext& ctx) {
  const Ref<Dataset> input = InputDataset(ctx);
  const int64_t count = InputInt(ctx, "count");
  if (count < 0) return Unchanged(ctx);
  const int64_t size = input->cardinality;
  SetDataset(ctx, size == kInfinite ? count : std::min(size, count), [=] {
    return MakeCursor(
        [cursor = input->Begin(), left = count](RunEnvironment& run, Element& out) mutable {
          if (left == 0) cursor = nullptr;
          if (!Pull(cursor, run, out)) return false;
          --left;
          return true;
        });
  });
}

// Drops `first` elements, and then `step - 1` after each that it gives.
void SetEveryNth(KernelContext& ctx, int64_t first, int64_t step) {
  const Ref<Dataset> input = InputDataset(ctx);
  const int64_t size = input->cardinality;
  const int64_t kept = size > first ? (size - first - 1) / step + 1 : 0;
  SetDataset(ctx, size < 0 ? size : kept, [=] {
    return MakeCursor(
        [step, cursor = input->Begin(), drop = first](RunEnvironment& run, Element& out) mutable {
          for (; cursor->Next(run, out); --drop) {
            if (drop > 0) continue;
            drop = step - 1;
            return true;
          }
          return false;
        });
  });
}

void Skip(KernelContext& ctx) {
  const int64_t count = InputInt(ctx, "count");
  if (count < 0) return ctx.set_output(0, ListDataset(InputDataset(ctx)->types, {}));
  SetEveryNth(ctx, count, 1);
}

void Shard(KernelContext& ctx) {
  const int64_t shards = InputPositive(ctx, "num_shards");
  const int64_t index = InputInt(ctx, "index");
  TFC_REQUIRE(index >= 0 && index < shards, "index must be in [0, ", shards, "), but is ", index);
  const int64_t size = InputDataset(ctx)->cardinality;
  TFC_REQUIRE(!ctx.attrs().GetBool("require_non_empty") || size < 0 || size >= shards, size,
              " elements are too few for ", shards, " shards");
  SetEveryNth(ctx, index, shards);
}

void Repeat(KernelContext& ctx) {
  const Ref<Dataset> input = InputDataset(ctx);
  const int64_t count = InputInt(ctx, "count");
  int64_t size = input->cardinality;
  if (count == 0 || size == 0) {
    size = 0;
  } else if (count < 0 || (size > 0 && __builtin_mul_overflow(size, count, &size))) {
    size = kInfinite;
  }
  SetDataset(ctx, size, [=] {
    return MakeCursor([input, cursor = Ref<Cursor>(), left = count, is_fresh = false](
                          RunEnvironment& run, Element& out) mutable {
      while (!Pull(cursor, run, out)) {
        // Nothing, repeated for ever, is nothing.
        if (left == 0 || (left < 0 && is_fresh)) return false;
        if (left > 0) --left;
        cursor = input->Begin();
        is_fresh = true;
      }
      is_fresh = false;
      return true;
    });
  });
}

void Chain(KernelContext& ctx) {
  const Ref<Dataset> first = InputDataset(ctx, 0);
  const Ref<Dataset> second = InputDataset(ctx, 1);
  TFC_REQUIRE(first->types == second->types, "one dataset yields ", StrJoin(first->types),
              ", and the other ", StrJoin(second->types));
  const auto [low, high] = std::minmax(first->cardinality, second->cardinality);
  int64_t size = low;
  if (high == kInfinite || (low >= 0 && __builtin_add_overflow(low, high, &size))) size = kInfinite;
  SetDataset(ctx, size, [=] {
    return MakeCursor(
        [head = first->Begin(), tail = second->Begin()](RunEnvironment& run, Element& out) mutable {
          return Pull(head, run, out) || Pull(tail, run, out);
        });
  });
}

void Zip(KernelContext& ctx) {
  const std::vector<Ref<Dataset>> inputs = InputDatasets(ctx, 0);
  int64_t size = kInfinite;
  for (const Ref<Dataset>& input : inputs) {
    if (input->cardinality == kInfinite) continue;
    size = size == kInfinite ? input->cardinality : std::min(size, input->cardinality);
  }
  SetDataset(ctx, size, [=] {
    return MakeCursor([cursors = BeginAll(inputs)](RunEnvironment& run, Element& out) {
      out.clear();
      // After a failure the others still advance, so that they stay in step.
      std::optional<Error> failure;
      Element part;
      for (const Ref<Cursor>& cursor : cursors) {
        try {
          if (!cursor->Next(run, part)) {
            if (failure) break;
            return false;
          }
          out = Joined(std::move(out), part);
        } catch (const Error& error) {
          if (IsInterruption(error)) throw;
          if (!failure) failure = error;
        }
      }
      if (failure) throw Error(*failure);
      return true;
    });
  });
}

void DirectedInterleave(KernelContext& ctx) {
  const Ref<Dataset> selector = InputDataset(ctx, 0);
  const std::vector<Ref<Dataset>> inputs = InputDatasets(ctx, 1);
  const bool stops_on_empty = ctx.attrs().GetBool("stop_on_empty_dataset");
  bool is_endless = false;
  for (const Ref<Dataset>& input : inputs) {
    TFC_REQUIRE(input->types == inputs[0]->types, "the datasets yield different dtypes");
    is_endless = is_endless || input->cardinality == kInfinite;
  }
  is_endless = is_endless && !stops_on_empty && selector->cardinality == kInfinite;
  SetDataset(ctx, is_endless ? kInfinite : kUnknown, [=] {
    return MakeCursor([stops_on_empty, choices = selector->Begin(), cursors = BeginAll(inputs),
                       live = inputs.size()](RunEnvironment& run, Element& out) mutable {
      while (live > 0 && choices->Next(run, out)) {
        TFC_REQUIRE(out.size() == 1, "the selector must yield single integers");
        const int64_t choice = out[0].ToInt("a choice");
        TFC_REQUIRE(choice >= 0 && choice < std::ssize(cursors), "the choice ", choice,
                    " is none of the ", cursors.size(), " datasets");
        if (!cursors[choice]) continue;
        if (Pull(cursors[choice], run, out)) return true;
        live = stops_on_empty ? 0 : live - 1;
      }
      return false;
    });
  });
}

void Prefetch(KernelContext& ctx) {
  constexpr int64_t kTunedCapacity = 4;
  const Ref<Dataset> input = InputDataset(ctx);
  const int64_t size = InputInt(ctx, "buffer_size");
  TFC_REQUIRE(size >= kAutotune, "buffer_size must be at least 0, or AUTOTUNE, but is ", size);
  if (size == 0) return Unchanged(ctx);
  SetDataset(ctx, input->cardinality, [=] {
    return ReadAhead(input->Begin(), {.capacity = size == kAutotune ? kTunedCapacity : size});
  });
}

void IgnoreErrors(KernelContext& ctx) {
  const Ref<Dataset> input = InputDataset(ctx);
  const bool logs = ctx.attrs().GetBool("log_warning");
  SetDataset(ctx, kUnknown, [=] {
    return MakeCursor([logs, cursor = input->Begin()](RunEnvironment& run, Element& out) {
      while (true) {
        try {
          return cursor->Next(run, out);
        } catch (const Error& error) {
          if (IsInterruption(error)) throw;
          if (logs) Warn(StrCat("a dataset skipped an element: ", error.message()));
        }
      }
    });
  });
}

void Unique(KernelContext& ctx) {
  const Ref<Dataset> input = InputDataset(ctx);
  SetDataset(ctx, kUnknown, [=] {
    return MakeCursor([cursor = input->Begin(), seen = std::map<std::string, bool>()](
                          RunEnvironment& run, Element& out) mutable {
      while (cursor->Next(run, out)) {
        const DType dtype = out.size() == 1 ? out[0].dtype() : DType::kInvalid;
        TFC_REQUIRE(dtype == DType::kInt32 || dtype == DType::kInt64 || dtype == DType::kString,
                    "unique needs elements that are one int32, int64 or string tensor");
        std::string key = ToString(out[0].shape());
        if (dtype == DType::kString) {
          for (const TString& text : out[0].span<TString>()) {
            key += StrCat(text.size(), ':', text.view());
          }
        } else if (out[0].size() > 0) {
          key.append(out[0].data<char>(), out[0].byte_size());
        }
        if (!std::exchange(seen[key], true)) return true;
      }
      return false;
    });
  });
}

void AssertCardinality(KernelContext& ctx) {
  const Ref<Dataset> input = InputDataset(ctx);
  const int64_t size = InputInt(ctx, "cardinality");
  SetDataset(ctx, size, [=] {
    return MakeCursor([size, cursor = input->Begin(), count = int64_t{0}, has_failed = false](
                          RunEnvironment& run, Element& out) mutable {
      if (has_failed) return false;
      const bool has_element = cursor->Next(run, out);
      has_failed = size != kUnknown && has_element == (count == size);
      if (has_failed) {
        Fail(Code::kFailedPrecondition, "the dataset was expected to have ",
             size == kInfinite ? "endless" : StrCat(size), " elements, but has ",
             has_element ? "more than " : "only ", count);
      }
      ++count;
      return has_element;
    });
  });
}

}  // namespace

TFC_KERNELS(data, sequence) {
  TFC_KERNEL(TakeDataset, Take);
  TFC_KERNEL(SkipDataset, Skip);
  TFC_KERNEL(ShardDataset, Shard);
  TFC_KERNEL(RepeatDataset, Repeat);
  TFC_KERNEL(ConcatenateDataset, Chain);
  TFC_KERNEL(ZipDataset, Zip);
  TFC_KERNEL(DirectedInterleaveDataset, DirectedInterleave);
  TFC_KERNEL(PrefetchDataset, Prefetch);
  TFC_KERNEL(IgnoreErrorsDataset, IgnoreErrors);
  TFC_KERNEL(UniqueDataset, Unique);
  TFC_KERNEL(AssertCardinalityDataset, AssertCardinality);
  TFC_KERNEL(OptionsDataset, Unchanged);
  TFC_KERNEL(ModelDataset, Unchanged);
  TFC_KERNEL(OptimizeDataset, Unchanged);
  TFC_KERNEL(OptimizeDatasetV2, Unchanged);
}

}  // namespace tfcore
