#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include <csignal>
#include <ctime>
#include <initializer_list>

#include "base/platform/platform.h"

namespace tfcore::platform {

void* MapPages(size_t bytes) {
  void* pointer = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (pointer == MAP_FAILED) return nullptr;
#ifdef MADV_HUGEPAGE
  if (bytes >= (size_t{4} << 20)) madvise(pointer, bytes, MADV_HUGEPAGE);
#endif
  return pointer;
}

void UnmapPages(void* pointer, size_t bytes) { munmap(pointer, bytes); }

bool StartThread(void (*body)(void*), void* argument) {
  struct Start {
    void (*body)(void*);
    void* argument;
  };
  const auto run = [](void* erased) -> void* {
    const Start start = *static_cast<Start*>(erased);
    delete static_cast<Start*>(erased);
    start.body(start.argument);
    return nullptr;
  };
  auto* start = new Start{body, argument};

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, size_t{8} << 20);  // musl's default is only 128 KiB
  sigset_t all, previous;
  sigfillset(&all);
  for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&all, fault);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  pthread_t thread;
  const bool started = pthread_create(&thread, &attributes, run, start) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  pthread_attr_destroy(&attributes);
  if (!started) delete start;
  return started;
}

void YieldThread() { sched_yield(); }

double MonotonicSeconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

double CoarseSeconds() {
#ifdef CLOCK_MONOTONIC_COARSE
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
#else
  return MonotonicSeconds();
#endif
}

}  // namespace tfcore::platform
