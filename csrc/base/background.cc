#include "base/background.h"

#include <unistd.h>

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/mutex.h"
#include "base/platform/fork.h"
#include "base/platform/platform.h"

namespace tfcore {
namespace {

// Never destroyed, since a thread may outlast the wait for it.
struct Running {
  static Running*& Global() {
    static Running* running = [] {
      // A child has none of the threads, and the mutex may have been held.
      platform::AroundFork(nullptr, nullptr, [] { Global() = new Running; });
      return new Running;
    }();
    return running;
  }

  Mutex mutex;
  std::vector<BackgroundWork*> works;  // once for each thread
  std::atomic<int> threads = 0;
};

void Retire(BackgroundWork* work) {
  Running& running = *Running::Global();
  {
    const Lock lock(running.mutex);
    running.works.erase(std::find(running.works.begin(), running.works.end(), work));
  }
  work->Release();
  --running.threads;
}

void RunThread(void* argument) {
  auto* work = static_cast<BackgroundWork*>(argument);
  platform::EnterRuntime();  // until the thread ends
  work->Work();
  Retire(work);
}

}  // namespace

void StartBackgroundThread(Ref<BackgroundWork> work) {
  Running& running = *Running::Global();
  {
    const Lock lock(running.mutex);
    running.works.push_back(work.get());
  }
  ++running.threads;
  BackgroundWork* owned = work.Leak();
  if (platform::StartThread(RunThread, owned)) return;
  Retire(owned);
  Fail(Code::kResourceExhausted, "the system refuses to start another thread");
}

void StopBackgroundWork() {
  Running& running = *Running::Global();
  const double deadline = platform::MonotonicSeconds() + 1;
  while (running.threads > 0 && platform::MonotonicSeconds() < deadline) {
    {
      const Lock lock(running.mutex);
      for (BackgroundWork* work : running.works) work->Stop();
    }
    usleep(1000);
  }
}

}  // namespace tfcore
