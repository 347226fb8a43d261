#pragma once

#include <cstdint>
#include <vector>

#include "base/mutex.h"
#include "base/ref.h"

namespace tfcore {

// A request to stop, which running work polls or asks to be told of. Safe to use from any thread.
class Cancellation : public RefCounted {
 public:
  using Token = int64_t;
  struct Callback {
    void (*function)(void* argument);
    void* argument;
  };

  // Runs the registered callbacks on the calling thread. A second call does nothing.
  void Cancel();
  // From the start of Cancel on.
  bool IsCancelled() const { return stage_.load(std::memory_order_acquire) != Stage::kLive; }
  bool IsRunningCallbacks() const { return stage_.load() == Stage::kRunningCallbacks; }
  void ThrowIfCancelled() const;

  Token NewToken() { return next_token_.fetch_add(1); }
  // False if it is too late, and then the callback never runs.
  bool Register(Token token, Callback callback);
  // False if it is too late. With `wait`, no callback is running on another thread afterwards.
  bool Deregister(Token token, bool wait);
  bool HasCallbacks() const;

 private:
  enum class Stage : uint8_t { kLive, kRunningCallbacks, kDone };

  std::atomic<Stage> stage_{Stage::kLive};
  std::atomic<Token> next_token_{0};
  mutable Mutex mutex_;
  Condition done_;
  pthread_t canceller_{};
  std::vector<std::pair<Token, Callback>> callbacks_;
};

}  // namespace tfcore
