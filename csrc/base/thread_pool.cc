#include "base/thread_pool.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>

#include "base/mutex.h"
#include "base/platform/platform.h"

namespace tfcore {
namespace {

constexpr int kMaxThreads = 256;
// Long enough to bridge the gap between two kernels of a model, short enough that an idle process
// does not hold a core.
constexpr double kSpinSeconds = 200e-6;
constexpr double kMinCyclesPerRange = 8000;
constexpr int kRangesPerThread = 4;

int PositiveFromEnvironment(const char* name) {
  const char* text = std::getenv(name);
  return text ? static_cast<int>(std::clamp<long>(std::strtol(text, nullptr, 10), 0, kMaxThreads))
              : 0;
}

int DefaultThreads() {
  for (const char* name : {"TFCORE_NUM_THREADS", "TF_NUM_INTRAOP_THREADS"}) {
    if (const int chosen = PositiveFromEnvironment(name)) return chosen;
  }
  const int cpus = std::min(platform::AvailableCpus(), kMaxThreads);
  const int cap = PositiveFromEnvironment("OMP_NUM_THREADS");
  return cap ? std::min(cpus, cap) : cpus;
}

std::atomic<int> chosen_limit{0};  // by SetNumThreads
std::atomic<int> thread_limit{0};  // 0 until it is first needed

[[gnu::cold]] int SettleLimit() {
  // A worker of a forking server often changes its affinity or environment before it computes.
  [[maybe_unused]] static const bool is_registered = [] {
    platform::AroundFork(nullptr, nullptr, [] { thread_limit.store(chosen_limit.load()); });
    return true;
  }();
  const int limit = DefaultThreads();
  int current = 0;
  return thread_limit.compare_exchange_strong(current, limit) ? limit : current;
}

// Returns false if `is_over` has not come true within kSpinSeconds.
template <typename Predicate>
bool SpinUntil(Predicate is_over) {
  for (double deadline = 0;;) {
    for (int spins = 0; spins < 64; ++spins) {
      if (is_over()) return true;
      platform::Pause();
    }
    const double now = platform::MonotonicSeconds();
    if (deadline == 0) deadline = now + kSpinSeconds;
    if (now > deadline) return false;
  }
}

// Where threads sleep until some atomics have changed. Waking costs one load while nobody does.
class Sleepers {
 public:
  void SleepUntil(FunctionRef<bool()> is_over) {
    const Lock lock(mutex_);
    count_.fetch_add(1);
    while (!is_over()) condition_.Wait(mutex_);
    count_.fetch_sub(1);
  }

  // Call it after the change.
  void Wake() {
    if (count_.load() == 0) return;
    // Whoever missed the change is asleep once the mutex is free, and need not wait for it later.
    mutex_.lock();
    mutex_.unlock();
    condition_.NotifyAll();
  }

 private:
  alignas(64) std::atomic<int> count_{0};
  Mutex mutex_;
  Condition condition_;
};

class Pool {
 public:
  // Returns false, having done nothing, if another call has the pool.
  bool TryRun(int64_t count, int limit, FunctionRef<void(int64_t)> task) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    if (limit != limit_.load(std::memory_order_relaxed)) {
      limit_.store(limit);
      surplus_.Wake();
    }
    const auto threads = static_cast<int>(std::min<int64_t>(limit, count));
    while (started_ < threads - 1 && platform::StartThread(&Pool::WorkerMain, this)) ++started_;

    task_ = &task;
    threads_ = threads;
    for (int i = 0; i < threads; ++i) {
      shares_[i].next.store(count * i / threads, std::memory_order_relaxed);
      shares_[i].end = count * (i + 1) / threads;
    }
    epoch_.fetch_add(1);  // Odd: the job is open.
    idle_.Wake();
    Work(0);
    // Close the job, and wait only for workers that joined: one that wakes late delays nobody.
    epoch_.fetch_add(1);
    const auto all_have_left = [this] { return joined_.load() == 0; };
    if (!SpinUntil(all_have_left)) caller_.SleepUntil(all_have_left);

    const std::exception_ptr failure = failure_;
    failure_ = nullptr;
    failed_.store(false, std::memory_order_relaxed);
    busy_.store(false, std::memory_order_release);
    if (failure) std::rethrow_exception(failure);
    return true;
  }

 private:
  struct alignas(64) Share {
    std::atomic<int64_t> next{0};
    int64_t end = 0;
  };

  void Work(int self) {
    try {
      for (int i = 0; i < threads_; ++i) {
        Share& share = shares_[(self + i) % threads_];
        while (!failed_.load(std::memory_order_relaxed)) {
          const int64_t task = share.next.fetch_add(1, std::memory_order_relaxed);
          if (task >= share.end) break;
          (*task_)(task);
        }
      }
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  // Returns the epoch of an open job other than `done`.
  uint64_t AwaitJob(uint64_t done) {
    for (;;) {
      uint64_t epoch = 0;
      const auto has_job = [&] {
        epoch = epoch_.load();
        return epoch % 2 == 1 && epoch != done;
      };
      if (SpinUntil(has_job)) return epoch;
      // Any new job ends the sleep, even if it is over by then: more are likely to follow.
      idle_.SleepUntil([&] { return epoch_.load() > epoch + epoch % 2; });
    }
  }

  static void WorkerMain(void* erased) {
    Pool& pool = *static_cast<Pool*>(erased);
    const int self = pool.next_worker_.fetch_add(1);
    for (uint64_t epoch = 0;;) {
      // A lowered limit leaves workers over, which must not spin beside the others.
      const auto is_wanted = [&] { return self < pool.limit_.load(); };
      if (!is_wanted()) pool.surplus_.SleepUntil(is_wanted);
      epoch = pool.AwaitJob(epoch);
      pool.joined_.fetch_add(1);
      if (pool.epoch_.load() == epoch && self < pool.threads_) pool.Work(self);
      if (pool.joined_.fetch_sub(1) == 1) pool.caller_.Wake();
    }
  }

  Share shares_[kMaxThreads];
  alignas(64) std::atomic<uint64_t> epoch_{0};
  const FunctionRef<void(int64_t)>* task_ = nullptr;
  int threads_ = 0;
  std::atomic<int> limit_{0};
  std::atomic<bool> failed_{false};
  alignas(64) std::atomic<int> joined_{0};
  alignas(64) std::atomic<bool> busy_{false};
  std::atomic<int> next_worker_{1};
  int started_ = 0;
  std::exception_ptr failure_;
  Sleepers idle_, surplus_, caller_;
};

// Never destroyed, so that exit does not wait for workers. A forked child has none of the parent's
// threads, and starts over with a new pool.
Pool& GetPool() {
  static Pool* pool = [] {
    platform::AroundFork(nullptr, nullptr, [] { pool = new Pool; });
    return new Pool;
  }();
  return *pool;
}

}  // namespace

int NumThreads() {
  const int limit = thread_limit.load(std::memory_order_relaxed);
  return limit > 0 ? limit : SettleLimit();
}

void SetNumThreads(int count) {
  chosen_limit.store(std::clamp(count, 0, kMaxThreads));
  thread_limit.store(chosen_limit.load());
}

void ParallelTasks(int64_t count, FunctionRef<void(int64_t)> task) {
  const int limit = NumThreads();
  if (limit > 1 && count > 1 && GetPool().TryRun(count, limit, task)) return;
  for (int64_t i = 0; i < count; ++i) task(i);
}

void ParallelFor(int64_t count, double cost, FunctionRef<void(int64_t, int64_t)> body) {
  if (count <= 0) return;
  const double affordable = static_cast<double>(count) * cost / kMinCyclesPerRange;
  const int threads = affordable >= 2 ? NumThreads() : 1;
  if (threads == 1 || count == 1) return body(0, count);
  auto ranges = static_cast<int64_t>(std::min<double>(affordable, threads * kRangesPerThread));
  if (ranges > threads) ranges -= ranges % threads;
  ranges = std::min(ranges, count);
  const int64_t size = count / ranges, extra = count % ranges;
  const auto start = [&](int64_t i) { return i * size + std::min(i, extra); };
  ParallelTasks(ranges, [&](int64_t i) { body(start(i), start(i + 1)); });
}

}  // namespace tfcore
