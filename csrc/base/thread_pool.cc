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
  if (const int chosen = PositiveFromEnvironment("TFCORE_NUM_THREADS")) return chosen;
  const int cpus = std::min(platform::AvailableCpus(), kMaxThreads);
  const int cap = PositiveFromEnvironment("OMP_NUM_THREADS");
  return cap ? std::min(cpus, cap) : cpus;
}

std::atomic<int> thread_limit{0};

class Pool {
 public:
  // Returns false, having done nothing, if another call has the pool.
  bool TryRun(int64_t count, int threads, FunctionRef<void(int64_t)> task) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    while (started_ < threads - 1 && platform::StartThread(&Pool::WorkerMain, this)) ++started_;

    task_ = &task;
    threads_ = threads;
    for (int i = 0; i < threads; ++i) {
      shares_[i].next.store(count * i / threads, std::memory_order_relaxed);
      shares_[i].end = count * (i + 1) / threads;
    }
    epoch_.fetch_add(1);  // Odd: the job is open.
    if (sleepers_.load() > 0) {
      Lock lock(mutex_);
      wake_.NotifyAll();
    }
    Work(0);
    // Close the job, and wait only for workers that joined: one that wakes late delays nobody.
    epoch_.fetch_add(1);
    for (int spins = 0; joined_.load() > 0; ++spins) {
      spins < 4096 ? platform::Pause() : platform::YieldThread();
    }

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
    const auto is_new = [done](uint64_t epoch) { return epoch % 2 == 1 && epoch != done; };
    for (;;) {
      const double deadline = platform::MonotonicSeconds() + kSpinSeconds;
      uint64_t epoch = 0;
      do {
        for (int spins = 0; spins < 64; ++spins) {
          epoch = epoch_.load();
          if (is_new(epoch)) return epoch;
          platform::Pause();
        }
      } while (platform::MonotonicSeconds() < deadline);
      Lock lock(mutex_);
      sleepers_.fetch_add(1);
      // Any change ends the sleep, even if that job is over by then: more are likely to follow.
      while (epoch_.load() == epoch) wake_.Wait(mutex_);
      sleepers_.fetch_sub(1);
    }
  }

  static void WorkerMain(void* erased) {
    Pool& pool = *static_cast<Pool*>(erased);
    const int self = pool.next_worker_.fetch_add(1);
    for (uint64_t epoch = 0;;) {
      epoch = pool.AwaitJob(epoch);
      pool.joined_.fetch_add(1);
      if (pool.epoch_.load() == epoch && self < pool.threads_) pool.Work(self);
      pool.joined_.fetch_sub(1);
    }
  }

  Share shares_[kMaxThreads];
  alignas(64) std::atomic<uint64_t> epoch_{0};
  const FunctionRef<void(int64_t)>* task_ = nullptr;
  int threads_ = 0;
  std::atomic<bool> failed_{false};
  alignas(64) std::atomic<int> joined_{0};
  alignas(64) std::atomic<bool> busy_{false};
  std::atomic<int> sleepers_{0};
  std::atomic<int> next_worker_{1};
  int started_ = 0;
  std::exception_ptr failure_;
  Mutex mutex_;
  Condition wake_;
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
  int limit = thread_limit.load(std::memory_order_relaxed);
  if (limit == 0) {
    limit = DefaultThreads();
    thread_limit.store(limit, std::memory_order_relaxed);
  }
  return limit;
}

void SetNumThreads(int count) {
  thread_limit.store(std::clamp(count, 0, kMaxThreads), std::memory_order_relaxed);
}

void ParallelTasks(int64_t count, FunctionRef<void(int64_t)> task) {
  const auto threads = static_cast<int>(std::min<int64_t>(NumThreads(), count));
  if (threads > 1 && GetPool().TryRun(count, threads, task)) return;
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
