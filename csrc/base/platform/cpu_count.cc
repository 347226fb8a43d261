#include <sched.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "base/platform/platform.h"

namespace tfcore::platform {
namespace {

#ifdef __linux__
// Reads up to two numbers from the file's first line. Those that are absent, or "max", are 0.
void ReadNumbers(const char* path, long& first, long& second) {
  first = second = 0;
  std::FILE* file = std::fopen(path, "re");
  if (!file) return;
  char line[64];
  if (std::fgets(line, sizeof line, file)) {
    char* rest = nullptr;
    first = std::strtol(line, &rest, 10);
    second = std::strtol(rest, nullptr, 10);
  }
  std::fclose(file);
}

// The container's CPU quota rounded up, or 0 if there is none.
long QuotaCpus() {
  long quota = 0, period = 0, unused = 0;
  ReadNumbers("/sys/fs/cgroup/cpu.max", quota, period);
  if (quota <= 0) {
    ReadNumbers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", quota, unused);
    ReadNumbers("/sys/fs/cgroup/cpu/cpu.cfs_period_us", period, unused);
  }
  return quota > 0 && period > 0 ? (quota + period - 1) / period : 0;
}
#endif

}  // namespace

int AvailableCpus() {
  long count = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) count = CPU_COUNT(&allowed);
  if (const long quota = QuotaCpus(); quota > 0 && quota < count) count = quota;
#endif
  return count < 1 ? 1 : static_cast<int>(count);
}

}  // namespace tfcore::platform
