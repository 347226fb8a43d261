#include "fs/drafts.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/platform/fork.h"
#include "base/platform/platform.h"

namespace tfcore::fs {
namespace {

// A draft is named ".tfcore-PLACE-PROCESS-TIME-COUNT.tmp".
constexpr std::string_view kDraftStart = ".tfcore-";
constexpr std::string_view kDraftEnd = ".tmp";
constexpr int64_t kSecondsUntilAbandoned = int64_t{24} * 3600;

// Empty if the directory is not local.
std::string LocalDirectory(const std::string& directory) {
  const std::string_view scheme = SchemeOf(directory);
  if (!scheme.empty() && scheme != "file") return "";
  return JoinPath(directory.substr(scheme.empty() ? 0 : std::string_view("file://").size()), ".");
}

// How the drafts start of all processes whose ids mean the same as they do here.
std::string NeighboursStart() {
  char host[256] = {};
  gethostname(host, sizeof host - 1);
  struct stat ids = {};
  stat("/proc/self/ns/pid", &ids);
  const size_t place = std::hash<std::string>()(StrCat(std::string_view(host), " ", ids.st_ino));
  return StrCat(kDraftStart, static_cast<uint32_t>(place), "-");
}

bool IsAbandoned(const std::string& path, const std::string& name) {
  if (const std::string start = NeighboursStart(); name.starts_with(start)) {
    const auto process = static_cast<pid_t>(std::strtol(name.c_str() + start.size(), nullptr, 10));
    if (process > 0 && kill(process, 0) != 0 && errno == ESRCH) return true;
  }
  const int64_t changed = Stat(path).value_or(FileInfo()).mtime_nsec / 1'000'000'000;
  return changed > 0 && std::time(nullptr) - changed > kSecondsUntilAbandoned;
}

bool IsNamed(int descriptor, const std::string& path) {
  struct stat opened = {};
  struct stat named = {};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

std::string NewDraftPath(const std::string& directory) {
  static std::atomic<uint64_t> counter{0};
  const auto microseconds = static_cast<uint64_t>(platform::MonotonicSeconds() * 1e6);
  return JoinPath(
      directory, StrCat(NeighboursStart(), getpid(), "-", microseconds, "-", counter++, kDraftEnd));
}

void RemoveAbandonedDrafts(const std::string& directory) {
  try {
    for (const std::string& name : ListDirectory(directory.empty() ? "." : directory)) {
      if (!name.starts_with(kDraftStart) || !name.ends_with(kDraftEnd)) continue;
      const std::string path = JoinPath(directory, name);
      if (IsAbandoned(path, name)) RemoveTree(path);
    }
  } catch (const Error& error) {
    // Another saver may be doing the same, and what is left only takes up space.
    if (error.code() == Code::kCancelled) throw;
  }
}

void SyncDirectory(const std::string& directory) {
  const std::string local = LocalDirectory(directory);
  const int number = local.empty() ? -1 : open(local.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (number < 0) return;
  fsync(number);
  close(number);
}

void MakeSyncedDirectories(const std::string& path) {
  std::vector<std::string> parents;
  if (!LocalDirectory(path).empty()) {
    for (std::string next = path; next.size() > RootLength(next) && !IsDirectory(next);) {
      next = parents.emplace_back(DirectoryOf(next));
    }
  }
  MakeDirectories(path);
  for (const std::string& parent : parents) SyncDirectory(parent);
}

void ReplaceFile(const std::string& path, std::string_view contents) {
  AtomicFile file(path);
  file.Append(contents);
  file.Commit();
}

void ReplaceWithCopy(const std::string& from, const std::string& to) {
  const Ref<ReadableFile> source = Open(from);
  AtomicFile file(to);
  std::string buffer(size_t{1} << 20, '\0');
  for (uint64_t offset = 0, count = buffer.size(); count == buffer.size(); offset += count) {
    count = source->Read(offset, buffer.size(), buffer.data());
    file.Append({buffer.data(), count});
  }
  file.Commit();
}

// It locks a file of its own, since the directory may be locked by whoever runs the program.
DirectoryLock::DirectoryLock(const std::string& directory) : fork_token_(platform::ForkToken()) {
  const std::string local = LocalDirectory(directory);
  if (local.empty()) return;
  path_ = JoinPath(local, ".tfcore-lock");
  // Some network filesystems give one file changing numbers, and that must not block a save.
  constexpr int kMostMisses = 100;
  for (int misses = 0;; CheckInterrupt()) {
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor_ < 0) return;
    const bool is_free = flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
    // A holder removes the file as it lets go, and then a lock on that file keeps nobody out.
    if (is_free && (IsNamed(descriptor_, path_) || ++misses == kMostMisses)) return;
    close(descriptor_);
    usleep(2000);
  }
}

void DirectoryLock::Unlock() {
  if (descriptor_ < 0) return;
  if (fork_token_ == platform::ForkToken()) {
    unlink(path_.c_str());
    flock(descriptor_, LOCK_UN);  // a forked child may have it open too
  }
  close(std::exchange(descriptor_, -1));
}

}  // namespace tfcore::fs
