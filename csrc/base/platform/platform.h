// What the library needs from the operating system, files aside (see fs/).
#pragma once

#include <cstddef>

namespace tfcore::platform {

// CPUs that this process may use, counting its affinity mask and its container's quota.
int AvailableCpus();

// Zeroed, page-aligned memory, or null.
void* MapPages(size_t bytes);
void UnmapPages(void* pointer, size_t bytes);

// Registers handlers to run before a fork, once other threads rest (see fork.h), and after it on
// each side. Any may be null.
void AroundFork(void (*before)(), void (*in_parent)(), void (*in_child)());

// Starts a detached thread that receives no signals. Returns false if the system refuses.
bool StartThread(void (*body)(void*), void* argument);
void YieldThread();

// Tells the CPU that the caller is spinning.
inline void Pause() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

double MonotonicSeconds();
// Several times cheaper to read, and a few milliseconds behind.
double CoarseSeconds();

}  // namespace tfcore::platform
