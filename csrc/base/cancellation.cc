#include "base/cancellation.h"

#include "base/error.h"

namespace tfcore {

void Cancellation::Cancel() {
  std::vector<std::pair<Token, Callback>> callbacks;
  {
    Lock lock(mutex_);
    if (IsCancelled()) return;
    stage_ = Stage::kRunningCallbacks;
    canceller_ = pthread_self();
    callbacks.swap(callbacks_);
  }
  for (const auto& [token, callback] : callbacks) callback.function(callback.argument);
  Lock lock(mutex_);
  stage_ = Stage::kDone;
  done_.NotifyAll();
}

void Cancellation::ThrowIfCancelled() const {
  if (IsCancelled()) Fail(Code::kCancelled, "the operation was cancelled");
}

bool Cancellation::Register(Token token, Callback callback) {
  Lock lock(mutex_);
  if (IsCancelled()) return false;
  std::erase_if(callbacks_, [&](const auto& entry) { return entry.first == token; });
  callbacks_.emplace_back(token, callback);
  return true;
}

bool Cancellation::Deregister(Token token, bool wait) {
  Lock lock(mutex_);
  // A callback that deregisters must not wait for itself.
  while (wait && IsRunningCallbacks() && !pthread_equal(canceller_, pthread_self())) {
    done_.Wait(mutex_);
  }
  std::erase_if(callbacks_, [&](const auto& entry) { return entry.first == token; });
  return !IsCancelled();
}

bool Cancellation::HasCallbacks() const {
  Lock lock(mutex_);
  return !callbacks_.empty();
}

}  // namespace tfcore
