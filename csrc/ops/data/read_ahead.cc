#include "ops/data/read_ahead.h"

#include <deque>

#include "base/background.h"
#include "base/cancellation.h"
#include "base/thread_pool.h"
#include "ops/data/monitor.h"

namespace tfcore::data {
namespace {

constexpr int64_t kMaxThreads = 256;

struct Slot final : RefCounted {
  bool is_ready = false;
  Element element;
  std::optional<Error> failure;
};

// The threads take turns to read the input, and apply the function side by side.
class Pipeline final : public BackgroundWork {
 public:
  Pipeline(Ref<Cursor> input, ReadAheadPlan plan)
      : plan_(std::move(plan)), input_(std::move(input)) {}

  void Start() {
    if (threads_ == 0) started_in_ = platform::ForkToken();
    if (started_in_ != platform::ForkToken()) Monitor::FailAfterFork();
    for (; threads_ < std::min(plan_.threads, kMaxThreads); ++threads_) {
      StartBackgroundThread(Ref<BackgroundWork>::Share(this));
    }
  }

  bool Take(RunEnvironment& run, Element& out) {
    Start();
    Ref<Slot> slot;
    {
      const Monitor::Entry entry(monitor_);
      while (!(slot = TakeReady())) {
        if (slots_.empty() && has_ended_) return false;
        cancellation_->ThrowIfCancelled();
        monitor_.Wait(run);
      }
      monitor_.NotifyAll();
    }
    if (slot->failure) throw Error(*slot->failure);
    out = std::move(slot->element);
    return true;
  }

  void Work() noexcept override {
    RunEnvironment run;
    run.cancellation = cancellation_.get();
    for (; const Ref<Slot> slot = Read(run); platform::YieldToFork()) {
      if (!plan_.function || slot->is_ready) continue;
      try {
        slot->element = plan_.function(run, std::move(slot->element));
      } catch (...) {
        slot->failure = CurrentError();
      }
      const Monitor::Entry entry(monitor_);
      slot->is_ready = true;
      monitor_.NotifyAll();
    }
  }

  void Stop() noexcept override {
    if (started_in_ != platform::ForkToken()) return;
    cancellation_->Cancel();
    const Monitor::Entry entry(monitor_);
    monitor_.NotifyAll();
  }

 private:
  Ref<Slot> TakeReady() {
    for (auto place = slots_.begin(); place != slots_.end(); ++place) {
      if ((*place)->is_ready) {
        Ref<Slot> slot = std::move(*place);
        slots_.erase(place);
        return slot;
      }
      if (plan_.keeps_order) break;
    }
    return nullptr;
  }

  // Queues the next element of the input. Null when there is no more to do.
  Ref<Slot> Read(RunEnvironment& run) {
    const Monitor::Entry entry(monitor_);
    while (true) {
      if (has_ended_ || cancellation_->IsCancelled()) return nullptr;
      if (!is_reading_ && std::ssize(slots_) < plan_.capacity) break;
      monitor_.Wait();
    }
    is_reading_ = true;
    auto slot = MakeRef<Slot>();
    bool has_element = true;
    {
      const Monitor::Exit outside(monitor_);
      try {
        has_element = Pull(input_, run, slot->element);
      } catch (...) {
        slot->failure = CurrentError();
      }
    }
    is_reading_ = false;
    has_ended_ = !has_element;
    slot->is_ready = !plan_.function || slot->failure;
    if (has_element) slots_.push_back(slot);
    monitor_.NotifyAll();
    return has_element ? slot : nullptr;
  }

  const ReadAheadPlan plan_;
  const Ref<Cancellation> cancellation_ = MakeRef<Cancellation>();
  int64_t threads_ = 0;      // the consumer's alone
  uint64_t started_in_ = 0;  // the process's fork token

  Monitor monitor_;
  Ref<Cursor> input_;  // for the thread that has set is_reading_
  bool is_reading_ = false;
  bool has_ended_ = false;
  std::deque<Ref<Slot>> slots_;
};

class Consumer final : public Cursor {
 public:
  explicit Consumer(Ref<Pipeline> pipeline) : pipeline_(std::move(pipeline)) {}
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  ~Consumer() override { pipeline_->Stop(); }

 private:
  bool Advance(RunEnvironment& run, Element& out) override { return pipeline_->Take(run, out); }

  const Ref<Pipeline> pipeline_;
};

}  // namespace

Ref<Cursor> ReadAhead(Ref<Cursor> input, const ReadAheadPlan& plan) {
  if (NumThreads() == 1) {
    if (!plan.function) return input;
    return MakeCursor([input, function = plan.function](RunEnvironment& run, Element& out) {
      if (!input->Next(run, out)) return false;
      out = function(run, std::move(out));
      return true;
    });
  }
  const auto pipeline = MakeRef<Pipeline>(std::move(input), plan);
  Ref<Cursor> consumer = MakeRef<Consumer>(pipeline);
  if (plan.starts_at_once) pipeline->Start();
  return consumer;
}

int64_t InputParallelism(const KernelContext& ctx, const char* name) {
  return InputInt(ctx, name) == kAutotune ? NumThreads() : InputPositive(ctx, name);
}

}  // namespace tfcore::data
