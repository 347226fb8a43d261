// A mutex and a condition, for waits that the run or the user can cut short.
#pragma once

#include <pthread.h>
#include <unistd.h>

#include <ctime>

#include "base/interrupt.h"
#include "core/run_environment.h"

namespace tfcore::data {

class Monitor {
 public:
  // Holds the mutex while it lives.
  class Entry {
   public:
    explicit Entry(Monitor& monitor) : mutex_(monitor.mutex_) { pthread_mutex_lock(&mutex_); }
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
  void Wait() { pthread_cond_wait(&condition_, &mutex_); }
  // Throws if the run is to stop, or if the thread that is waited for was left behind by a fork.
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
    if (IsInherited()) FailAfterFork();
  }
  void NotifyAll() { pthread_cond_broadcast(&condition_); }

  // Whether this is a copy in a forked child.
  bool IsInherited() const { return process_ != getpid(); }
  [[noreturn]] static void FailAfterFork() {
    Fail(Code::kFailedPrecondition,
         "this iterator's threads stayed in the parent process. Make a new one after the fork");
  }

 private:
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t condition_ = PTHREAD_COND_INITIALIZER;
  const pid_t process_ = getpid();
};

}  // namespace tfcore::data
