// What a save needs beside AtomicFile, so that it survives kills, power cuts and other savers.
#pragma once

#include "fs/files.h"

namespace tfcore::fs {

// An unused name in a directory, for a file or a tree that is not finished.
std::string NewDraftPath(const std::string& directory);
// Removes the drafts of killed processes: at once if they ran beside this one, and else after a
// day. Never fails.
void RemoveAbandonedDrafts(const std::string& directory);

// Makes the names in a directory survive a power cut, as far as the filesystem allows.
void SyncDirectory(const std::string& directory);
// MakeDirectories, likewise.
void MakeSyncedDirectories(const std::string& path);
// Each replaces a file in one step, on any filesystem, and syncs it.
void ReplaceFile(const std::string& path, std::string_view contents);
void ReplaceWithCopy(const std::string& from, const std::string& to);

// Keeps out other threads and processes that ask for the same directory, until it is released or
// its process dies. It has no effect where the filesystem is remote or has no locks.
class DirectoryLock final : public RefCounted {
 public:
  explicit DirectoryLock(const std::string& directory);
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock() override { Unlock(); }

  void Unlock();

 private:
  std::string path_;
  int descriptor_ = -1;
  const uint64_t fork_token_;
};

}  // namespace tfcore::fs
