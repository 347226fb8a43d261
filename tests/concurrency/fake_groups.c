// Preloaded, this gives a process 64 CPUs, and the control groups that $FAKE_PROC describes.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

FILE* fopen(const char* path, const char* mode) {
  char fake[4096];
  if (strcmp(path, "/proc/self/cgroup") == 0 || strcmp(path, "/proc/self/mountinfo") == 0) {
    snprintf(fake, sizeof fake, "%s%s", getenv("FAKE_PROC"), strrchr(path, '/'));
    path = fake;
  }
  return ((__typeof__(&fopen))dlsym(RTLD_NEXT, "fopen"))(path, mode);
}

int sched_getaffinity(pid_t process, size_t size, cpu_set_t* allowed) {
  (void)process;
  CPU_ZERO_S(size, allowed);
  for (int cpu = 0; cpu < 64; ++cpu) CPU_SET_S(cpu, size, allowed);
  return 0;
}
