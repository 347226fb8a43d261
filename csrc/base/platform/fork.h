// Forking while other threads compute. A child has only the thread that forked, so a lock that any
// other held would stay locked, and what it guards half changed. Threads therefore say when they
// are inside the runtime, and a fork waits until each has left it or has come to rest.
#pragma once

#include <atomic>
#include <cstdint>

namespace tfcore::platform {

// Whether the calling thread is inside the runtime. Only that thread writes it.
std::atomic<bool>& InsideFlag();

// Sets the flag, once any fork that is under way has ended. A caller that a lock of its own keeps
// apart from forks, as Python's GIL does, may set the flag itself.
void EnterRuntime();

// Lets forks go ahead while it lives. The thread should hold none of the runtime's locks.
class Resting {
 public:
  Resting() : was_inside_(InsideFlag().exchange(false, std::memory_order_release)) {}
  Resting(const Resting&) = delete;
  Resting& operator=(const Resting&) = delete;
  ~Resting() {
    if (was_inside_) EnterRuntime();
  }

 private:
  const bool was_inside_;
};

// Rests for as long as a fork is waiting.
void YieldToFork();

// 0 in a process that was not forked, and in each child a number of its own.
uint64_t ForkToken();

}  // namespace tfcore::platform
