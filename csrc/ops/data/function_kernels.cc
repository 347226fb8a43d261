// Datasets that apply a function to the elements of another.
#include <map>

#include "base/platform/platform.h"
#include "ops/data/read_ahead.h"

namespace tfcore {
namespace {

using namespace data;

// A function's kOutOfRange ends the dataset, unless the node promises to keep its length.
Ref<Cursor> EndingOnOutOfRange(Ref<Cursor> input, bool keeps_length) {
  if (keeps_length) return input;
  return MakeCursor([input](RunEnvironment& run, Element& out) {
    try {
      return input->Next(run, out);
    } catch (const Error& error) {
      if (error.code() != Code::kOutOfRange) throw;
    }
    return false;
  });
}

// Applies the function on the consumer's thread. If the plan has threads, it hands over to them
// once elements have proved slow enough to repay waking a thread for each.
class Mapping final : public Cursor {
 public:
  Mapping(Ref<Cursor> input, ReadAheadPlan plan)
      : input_(std::move(input)), plan_(std::move(plan)) {}

 private:
  static constexpr double kHandoverSeconds = 20e-6;
  static constexpr double kEvidenceSeconds = 2e-3;
  static constexpr double kCompileSeconds = 20e-3;

  bool Advance(RunEnvironment& run, Element& out) override {
    if (parallel_) return parallel_->Next(run, out);
    const double start = plan_.threads > 0 ? platform::MonotonicSeconds() : 0;
    if (!input_->Next(run, out)) return false;
    out = plan_.function(run, std::move(out));
    if (plan_.threads == 0) return true;
    excess_ = std::max(0.0, excess_ + platform::MonotonicSeconds() - start - kHandoverSeconds);
    if (excess_ > kEvidenceSeconds) parallel_ = ReadAhead(std::exchange(input_, nullptr), plan_);
    return true;
  }

  Ref<Cursor> input_;
  const ReadAheadPlan plan_;
  double excess_ = -kCompileSeconds;
  Ref<Cursor> parallel_;
};

void SetMapped(KernelContext& ctx, const ReadAheadPlan& plan, bool starts_parallel) {
  const Ref<Dataset> input = InputDataset(ctx);
  const bool keeps_length = ctx.attrs().GetBool("preserve_cardinality");
  SetDataset(ctx, keeps_length ? input->cardinality : kUnknown, [=] {
    return EndingOnOutOfRange(
        starts_parallel ? ReadAhead(input->Begin(), plan) : MakeRef<Mapping>(input->Begin(), plan),
        keeps_length);
  });
}

void Map(KernelContext& ctx, Functions& functions) {
  SetMapped(ctx, {.threads = 0, .function = functions.Get(ctx, "f", "other_arguments")}, false);
}

void ParallelMap(KernelContext& ctx, Functions& functions) {
  const int64_t calls = InputParallelism(ctx, "num_parallel_calls");
  const bool is_sloppy = ctx.node().op->FindAttr("sloppy")
                             ? ctx.attrs().GetBool("sloppy")
                             : ctx.attrs().GetString("deterministic") == "false";
  SetMapped(ctx,
            {.capacity = CheckedMul(calls, 2),
             .threads = calls,
             .function = functions.Get(ctx, "f", "other_arguments"),
             .keeps_order = !is_sloppy},
            InputInt(ctx, "num_parallel_calls") != kAutotune);
}

void SetSelected(KernelContext& ctx, Functions& functions, bool stops_at_first_false) {
  const Ref<Dataset> input = InputDataset(ctx);
  const Function predicate = functions.Get(ctx, "predicate", "other_arguments");
  SetDataset(ctx, kUnknown, [=] {
    return MakeCursor([=, cursor = input->Begin()](RunEnvironment& run, Element& out) {
      while (cursor->Next(run, out)) {
        const Element verdict = predicate(run, out);
        TFC_REQUIRE(verdict.size() == 1, "the predicate must return one bool");
        if (verdict[0].scalar<bool>("the predicate's result")) return true;
        if (stops_at_first_false) break;
      }
      return false;
    });
  });
}

void Filter(KernelContext& ctx, Functions& functions) { SetSelected(ctx, functions, false); }

void TakeWhile(KernelContext& ctx, Functions& functions) { SetSelected(ctx, functions, true); }

void Scan(KernelContext& ctx, Functions& functions) {
  const Ref<Dataset> input = InputDataset(ctx);
  const Function function = functions.Get(ctx, "f", "other_arguments");
  const Element initial = InputList(ctx, "initial_state");
  const bool keeps_length = ctx.attrs().GetBool("preserve_cardinality");
  SetDataset(ctx, keeps_length ? input->cardinality : kUnknown, [=] {
    auto step = [function, cursor = input->Begin(), state = initial](RunEnvironment& run,
                                                                     Element& out) mutable {
      if (!cursor->Next(run, out)) return false;
      out = function(run, Joined(state, out));
      TFC_REQUIRE(out.size() > state.size(), "the function must return a state and an element");
      state.assign(out.begin(), out.begin() + std::ssize(state));
      out.erase(out.begin(), out.begin() + std::ssize(state));
      return true;
    };
    return EndingOnOutOfRange(MakeCursor(std::move(step)), keeps_length);
  });
}

// Takes `block` elements in turn from each of a cycle of datasets. With `buffer` above 0, all of
// the cycle is open and read ahead, which leaves the order as it is.
class Interleaving final : public Cursor {
 public:
  Interleaving(Ref<Cursor> input, Function function, int64_t cycle, int64_t block, int64_t buffer)
      : input_(std::move(input)),
        function_(std::move(function)),
        cycle_(static_cast<size_t>(cycle)),
        block_(block),
        buffer_(buffer) {}

 private:
  static constexpr size_t kMaxThreads = 64;

  struct Lane {
    Ref<Cursor> cursor;
    std::optional<Error> failure;  // of opening it, to be reported in its turn
  };

  bool Advance(RunEnvironment& run, Element& out) override {
    while (buffer_ > 0 && input_ && lanes_.size() < cycle_) {
      lanes_.emplace_back();
      Open(lanes_.size() - 1, run);
    }
    while (input_ || open_ > 0) {
      if (turn_ == lanes_.size()) lanes_.emplace_back();
      Lane& lane = lanes_[turn_];
      if (!lane.cursor && !lane.failure) Open(turn_, run);
      if (lane.failure) {
        --open_;
        throw Error(*std::exchange(lane.failure, std::nullopt));
      }
      if (lane.cursor) {
        if (Pull(lane.cursor, run, out)) {
          if (++taken_ == block_) PassTurn();
          return true;
        }
        --open_;
        if (buffer_ > 0) Open(turn_, run);
      }
      PassTurn();
    }
    return false;
  }

  void PassTurn() {
    taken_ = 0;
    ++turn_;
    if (turn_ == cycle_ || (!input_ && turn_ >= lanes_.size())) turn_ = 0;
  }

  void Open(size_t index, RunEnvironment& run) {
    try {
      Element element;
      if (!Pull(input_, run, element)) return;
      Ref<Cursor> cursor = DatasetIn(function_(run, std::move(element)))->Begin();
      const bool reads_ahead = buffer_ > 0 && index < kMaxThreads;
      lanes_[index].cursor =
          reads_ahead ? ReadAhead(cursor, {.capacity = buffer_, .starts_at_once = true}) : cursor;
    } catch (const Error& error) {
      if (IsInterruption(error)) throw;
      lanes_[index].failure = error;
    }
    ++open_;
  }

  Ref<Cursor> input_;
  const Function function_;
  const size_t cycle_;
  const int64_t block_;
  const int64_t buffer_;
  std::vector<Lane> lanes_;
  size_t open_ = 0;
  size_t turn_ = 0;
  int64_t taken_ = 0;
};

void SetInterleaved(KernelContext& ctx, Functions& functions, int64_t cycle, int64_t block,
                    int64_t buffer) {
  const Ref<Dataset> input = InputDataset(ctx);
  const Function function = functions.Get(ctx, "f", "other_arguments");
  SetDataset(ctx, kUnknown, [=] {
    return Ref<Cursor>(MakeRef<Interleaving>(input->Begin(), function, cycle, block, buffer));
  });
}

void FlatMap(KernelContext& ctx, Functions& functions) { SetInterleaved(ctx, functions, 1, 1, 0); }

void Interleave(KernelContext& ctx, Functions& functions) {
  SetInterleaved(ctx, functions, InputParallelism(ctx, "cycle_length"),
                 InputPositive(ctx, "block_length"), 0);
}

void ParallelInterleave(KernelContext& ctx, Functions& functions) {
  const int64_t calls = InputParallelism(ctx, "num_parallel_calls");
  const int64_t block = InputPositive(ctx, "block_length");
  const int64_t cycle =
      InputInt(ctx, "cycle_length") == kAutotune ? calls : InputPositive(ctx, "cycle_length");
  const int64_t buffer = InputInt(ctx, "buffer_output_elements") == kAutotune
                             ? CheckedAdd(CheckedMul(block, 2), 1)
                             : InputPositive(ctx, "buffer_output_elements");
  SetInterleaved(ctx, functions, cycle, block, buffer);
}

class Grouping final : public Cursor {
 public:
  struct Rules {
    std::vector<DType> types;
    Function key, size, reduce;
  };
  Grouping(Ref<Cursor> input, Rules rules) : input_(std::move(input)), rules_(std::move(rules)) {}

 private:
  struct Group {
    int64_t size = 0;
    std::vector<Element> elements;
  };

  static int64_t IntIn(const Element& results, const char* what) {
    TFC_REQUIRE(results.size() == 1, what, " must be one int64");
    return results[0].scalar<int64_t>(what);
  }

  bool Advance(RunEnvironment& run, Element& out) override {
    while (!Pull(current_, run, out)) {
      const std::optional<int64_t> key = FindGroup(run);
      if (!key) return false;
      const Tensor window = ListDataset(rules_.types, std::move(groups_[*key].elements));
      groups_.erase(*key);
      current_ = DatasetIn(rules_.reduce(run, {Tensor::Scalar(*key), window}))->Begin();
    }
    return true;
  }

  // The first to fill up, or after the end of the input the one with the least key.
  std::optional<int64_t> FindGroup(RunEnvironment& run) {
    for (Element element; Pull(input_, run, element);) {
      const int64_t key = IntIn(rules_.key(run, element), "a key");
      if (!groups_.contains(key)) {
        const int64_t size = IntIn(rules_.size(run, {Tensor::Scalar(key)}), "a window's size");
        TFC_REQUIRE(size > 0, "a window's size must be greater than zero, but is ", size);
        groups_[key].size = size;
      }
      Group& group = groups_[key];
      group.elements.push_back(std::move(element));
      if (std::ssize(group.elements) == group.size) return key;
    }
    return groups_.empty() ? std::nullopt : std::optional(groups_.begin()->first);
  }

  Ref<Cursor> input_;
  const Rules rules_;
  std::map<int64_t, Group> groups_;
  Ref<Cursor> current_;
};

void GroupByWindow(KernelContext& ctx, Functions& functions) {
  const Ref<Dataset> input = InputDataset(ctx);
  const Grouping::Rules rules{
      input->types, functions.Get(ctx, "key_func", "key_func_other_arguments"),
      functions.Get(ctx, "window_size_func", "window_size_func_other_arguments"),
      functions.Get(ctx, "reduce_func", "reduce_func_other_arguments")};
  SetDataset(ctx, input->cardinality == kInfinite ? kInfinite : kUnknown,
             [=] { return Ref<Cursor>(MakeRef<Grouping>(input->Begin(), rules)); });
}

}  // namespace

TFC_KERNELS(data, function) {
  TFC_KERNEL(MapDataset, WithFunctions<Map>);
  TFC_KERNEL(ParallelMapDataset, WithFunctions<ParallelMap>);
  TFC_KERNEL(ParallelMapDatasetV2, WithFunctions<ParallelMap>);
  TFC_KERNEL(FilterDataset, WithFunctions<Filter>);
  TFC_KERNEL(TakeWhileDataset, WithFunctions<TakeWhile>);
  TFC_KERNEL(ScanDataset, WithFunctions<Scan>);
  TFC_KERNEL(FlatMapDataset, WithFunctions<FlatMap>);
  TFC_KERNEL(InterleaveDataset, WithFunctions<Interleave>);
  TFC_KERNEL(ParallelInterleaveDatasetV4, WithFunctions<ParallelInterleave>);
  TFC_KERNEL(GroupByWindowDataset, WithFunctions<GroupByWindow>);
}

}  // namespace tfcore
