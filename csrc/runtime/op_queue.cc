#include "runtime/op_queue.h"

#include <vector>

#include "base/platform/platform.h"

namespace tfcore {
namespace {

thread_local const OpQueue* served_here = nullptr;

}  // namespace

void OpQueue::AwaitAtMost(int64_t unfinished) {
  // Freeing a task's input can run a user's deallocator, which may call back in.
  while (unfinished_ > unfinished && served_here != this) has_progressed_.Wait(mutex_);
}

void OpQueue::Push(Ref<Task> task) {
  Lock lock(mutex_);
  if (limit_ > 0) AwaitAtMost(limit_ - 1);
  if (error_) throw Error(*error_);
  if (is_closed()) Fail(Code::kFailedPrecondition, "the executor has been deleted");
  if (!has_thread_) {
    Ref<OpQueue> for_thread = Ref<OpQueue>::Share(this);
    has_thread_ = platform::StartThread(&OpQueue::ThreadMain, this);
    if (!has_thread_) Fail(Code::kResourceExhausted, "cannot start a thread for the executor");
    for_thread.Leak();
  }
  tasks_.push_back(std::move(task));
  ++unfinished_;
  has_work_.NotifyAll();
}

void OpQueue::Wait() {
  Lock lock(mutex_);
  AwaitAtMost(0);
  if (error_) throw Error(*error_);
}

void OpQueue::ClearError() {
  Lock lock(mutex_);
  error_.reset();
}

void OpQueue::Close() {
  Lock lock(mutex_);
  is_closed_ = true;
  has_work_.NotifyAll();
  AwaitAtMost(0);
}

void OpQueue::ThreadMain(void* queue) {
  const auto self = Ref<OpQueue>::Adopt(static_cast<OpQueue*>(queue));
  served_here = self.get();
  self->Serve();
}

void OpQueue::Serve() {
  for (std::vector<Ref<Task>> taken;;) {
    {
      Lock lock(mutex_);
      while (tasks_.empty() && !is_closed()) has_work_.Wait(mutex_);
      if (tasks_.empty()) return;
      taken.push_back(std::move(tasks_.front()));
      tasks_.pop_front();
    }
    try {
      taken[0]->Run();
    } catch (...) {
      // Whoever sees a task's error must find it on the queue too, and be able to clear it.
      Lock lock(mutex_);
      error_ = CurrentError();
      for (; !tasks_.empty(); tasks_.pop_front()) taken.push_back(std::move(tasks_.front()));
      for (const Ref<Task>& task : taken) task->Abandon(*error_);
    }
    const int64_t finished = std::ssize(taken);
    taken.clear();
    Lock lock(mutex_);
    unfinished_ -= finished;
    has_progressed_.NotifyAll();
  }
}

}  // namespace tfcore
