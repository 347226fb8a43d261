// A mutex and a condition, for waits that the run or the user can cut short.
#pragma once

#include <pthread.h>

#include <ctime>

#include "base/interrupt.h"
#include "base/mutex.h"
#include "base/platform/fork.h"
#include "core/run_environment.h"

namespace tfcore::data {

class Monitor {
 public:
  // Holds the mutex while it lives.
  class Entry {
   public:
    explicit Entry(Monitor& monitor) : mutex_(monitor.mutex_) {
      if (monitor.fork_token_.load() != platform::ForkToken()) monitor.Renew();
      pthread_mutex_lock(&mutex_);
    }
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry() { pthread_mutex_unlock(&mutex_); }

   private:
    pthread_mutex_t& mutex_;
  };

  // Lets go of the mutex while it lives.
  class Exit {
   public:
    explicit Exit(Monitor& monitor) : mutex_(monitor.mutex_) { pthread_mutex_unlock(&mutex_); }
    Exit(const Exit&) = delete;
    Exit& operator=(const Exit&) = delete;
    ~Exit() { pthread_mutex_lock(&mutex_); }

   private:
    pthread_mutex_t& mutex_;
  };

  Monitor() = default;
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;

  // For both, the caller is inside, and checks its condition again afterwards.
  void Wait() {
    {
      const platform::Resting resting;
      pthread_cond_wait(&condition_, &mutex_);
      pthread_mutex_unlock(&mutex_);  // A fork may now hold this thread up, and wait for others.
    }
    pthread_mutex_lock(&mutex_);
  }
  // Throws if the run is to stop.
  void Wait(const RunEnvironment& run) {
    constexpr long kSecond = 1'000'000'000;
    timespec until = {};
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += kSecond / 50;
    until.tv_sec += until.tv_nsec / kSecond;
    until.tv_nsec %= kSecond;
    if (pthread_cond_timedwait(&condition_, &mutex_, &until) == 0) return;
    const Exit outside(*this);
    run.CheckAlive();
    CheckInterrupt();
  }
  void NotifyAll() { pthread_cond_broadcast(&condition_); }

  [[noreturn]] static void FailAfterFork() {
    Fail(Code::kFailedPrecondition,
         "this iterator's threads stayed in the parent process. Make a new one after the fork");
  }

 private:
  // The parent's threads may have been waiting here when this process was forked.
  void Renew() {
    static Mutex renewing;
    const Lock lock(renewing);
    if (fork_token_.load() == platform::ForkToken()) return;
    pthread_mutex_init(&mutex_, nullptr);
    pthread_cond_init(&condition_, nullptr);
    fork_token_.store(platform::ForkToken());
  }

  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t condition_ = PTHREAD_COND_INITIALIZER;
  std::atomic<uint64_t> fork_token_ = platform::ForkToken();
};

}  // namespace tfcore::data
