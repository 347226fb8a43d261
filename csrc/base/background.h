// Threads that work ahead for someone, such as an input pipeline's. Nobody joins them: each keeps
// its work alive until it has seen that it is to stop.
#pragma once

#include "base/ref.h"

namespace tfcore {

class BackgroundWork : public RefCounted {
 public:
  // Runs on each thread that was started for this work.
  virtual void Work() noexcept = 0;
  // Makes Work return soon. It may be called more than once, from any thread, and must not block.
  virtual void Stop() noexcept = 0;
};

// Throws kResourceExhausted if the system has no thread to give.
void StartBackgroundThread(Ref<BackgroundWork> work);

// For the end of the process. Stops all such work, and gives it a second to finish.
void StopBackgroundWork();

}  // namespace tfcore
