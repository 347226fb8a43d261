#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "base/platform/platform.h"

namespace tfcore::platform {
namespace {

#ifdef __linux__
constexpr long kNoQuota = LONG_MAX;

// Empty if it cannot be read.
std::string ReadText(const std::string& path) {
  std::string text;
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (!file) return text;
  char buffer[4096];
  for (size_t count = sizeof buffer; count == sizeof buffer;) {
    count = std::fread(buffer, 1, sizeof buffer, file);
    text.append(buffer, count);
  }
  std::fclose(file);
  return text;
}

// Takes from `text` what comes before the separator, and the separator.
std::string_view TakeUntil(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), piece.size() + 1));
  return piece;
}

bool ListsCpu(std::string_view controllers) {
  while (!controllers.empty()) {
    if (TakeUntil(controllers, ',') == "cpu") return true;
  }
  return false;
}

// One group's own quota in CPUs, rounded up. "max" and -1 stand for none.
long QuotaOf(const std::string& folder, bool is_v2) {
  const std::string text = is_v2 ? ReadText(folder + "/cpu.max")
                                 : ReadText(folder + "/cpu.cfs_quota_us") + " " +
                                       ReadText(folder + "/cpu.cfs_period_us");
  char* rest = nullptr;
  const long quota = std::strtol(text.c_str(), &rest, 10);
  const long period = std::strtol(rest, nullptr, 10);
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : kNoQuota;
}

// From lines of the form "ID:CONTROLLERS:PATH". Version 2 lists no controllers.
std::string_view FindGroup(std::string_view groups, bool is_v2) {
  while (!groups.empty()) {
    std::string_view line = TakeUntil(groups, '\n');
    TakeUntil(line, ':');
    const std::string_view controllers = TakeUntil(line, ':');
    if (is_v2 ? controllers.empty() : ListsCpu(controllers)) return line;
  }
  return "";
}

// The tightest quota of the process's group and of those above it that are visible.
long QuotaCpus() {
  const std::string groups = ReadText("/proc/self/cgroup");
  const std::string mounts = ReadText("/proc/self/mountinfo");
  long cpus = kNoQuota;
  for (std::string_view rest = mounts; !rest.empty();) {
    // "ID PARENT DEVICE ROOT FOLDER ... - TYPE SOURCE OPTIONS"
    std::string_view line = TakeUntil(rest, '\n');
    const bool is_v2 = line.find(" - cgroup2 ") != line.npos;
    const bool is_v1 =
        line.find(" - cgroup ") != line.npos && ListsCpu(line.substr(line.rfind(' ') + 1));
    if (!is_v1 && !is_v2) continue;
    for (int i = 0; i < 3; ++i) TakeUntil(line, ' ');
    const std::string_view root = TakeUntil(line, ' ');
    std::string folder(TakeUntil(line, ' '));
    std::string_view below = FindGroup(groups, is_v2);
    below.remove_prefix(below.starts_with(root) ? root.size() : below.size());
    cpus = std::min(cpus, QuotaOf(folder, is_v2));
    while (!below.empty()) {
      folder.append("/").append(TakeUntil(below, '/'));
      cpus = std::min(cpus, QuotaOf(folder, is_v2));
    }
  }
  return cpus;
}
#endif

}  // namespace

int AvailableCpus() {
  long count = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
  cpu_set_t allowed[8];  // one has room for 1024
  if (sched_getaffinity(0, sizeof allowed, allowed) == 0) {
    count = CPU_COUNT_S(sizeof allowed, allowed);
  }
  if (count > 1) count = std::min(count, QuotaCpus());
#endif
  return count < 1 ? 1 : static_cast<int>(count);
}

}  // namespace tfcore::platform
