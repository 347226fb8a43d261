#pragma once

#include <deque>
#include <optional>

#include "base/error.h"
#include "base/mutex.h"
#include "base/ref.h"

namespace tfcore {

// Runs tasks in order on a thread of its own, which starts with the first. When one fails, those
// behind it are abandoned, and no more are taken until the error is cleared.
class OpQueue : public RefCounted {
 public:
  class Task : public RefCounted {
   public:
    virtual void Run() = 0;
    // Follows a Run that threw, or takes its place.
    virtual void Abandon(const Error& error) = 0;
  };

  // With a limit above 0, Push waits while that many tasks are unfinished.
  OpQueue(bool is_async, int limit) : is_async_(is_async), limit_(limit) {}

  // If not, callers run their work themselves, and the queue stays empty.
  bool is_async() const { return is_async_; }
  // These two throw the queue's error, if it has one.
  void Push(Ref<Task> task);
  void Wait();
  void ClearError();
  // Finishes the tasks and ends the thread, which holds a reference until then.
  void Close();
  bool is_closed() const { return is_closed_.load(); }

 private:
  static void ThreadMain(void* queue);
  void Serve();
  void AwaitAtMost(int64_t unfinished);

  const bool is_async_;
  const int limit_;
  std::atomic<bool> is_closed_{false};
  Mutex mutex_;
  Condition has_work_;
  Condition has_progressed_;
  std::deque<Ref<Task>> tasks_;
  int64_t unfinished_ = 0;  // counts a task until it has let go of its inputs
  bool has_thread_ = false;
  std::optional<Error> error_;
};

}  // namespace tfcore
