// Files on any registered filesystem. Failures throw, with a message that names the path.
#pragma once

#include "fs/file_system.h"

namespace tfcore::fs {

// "gs" for "gs://bucket/a"; empty for a plain path.
std::string_view SchemeOf(std::string_view path);
std::string JoinPath(std::string_view directory, std::string_view name);
// What comes before the last slash ("" if there is none), and what comes after it. The slash that
// follows a host stays.
std::string DirectoryOf(std::string_view path);
std::string BaseNameOf(std::string_view path);
// The length of the "/" or "scheme://" at the start, which no operation on a path removes.
size_t RootLength(std::string_view path);

// Empty if nothing is there.
std::optional<FileInfo> Stat(const std::string& path);
bool Exists(const std::string& path);
bool IsFile(const std::string& path);
bool IsDirectory(const std::string& path);
std::vector<std::string> ListDirectory(const std::string& path);  // sorted
// The paths that match a shell pattern (*, ? and [...]), sorted.
std::vector<std::string> MatchPaths(const std::string& pattern);

Ref<ReadableFile> Open(const std::string& path);
std::string ReadFile(const std::string& path);

Ref<WritableFile> OpenForWriting(const std::string& path);
Ref<WritableFile> OpenForAppending(const std::string& path);

// Throws kAlreadyExists if the name is taken.
void MakeDirectory(const std::string& path);
// Creates missing parents too, and succeeds if the directory exists.
void MakeDirectories(const std::string& path);
// Works between filesystems too. Replaces `to`.
void Copy(const std::string& from, const std::string& to);
// Copy, by reading and writing.
void CopyContents(const std::string& from, const std::string& to);
void Rename(const std::string& from, const std::string& to);
void RemoveFile(const std::string& path);
void RemoveDirectory(const std::string& path);
void RemoveTree(const std::string& path, Undeleted* undeleted = nullptr);
// A file or an empty directory.
void Remove(const std::string& path);
// Returns whether it succeeded. For clearing up, where a failure loses nothing.
bool TryRemove(const std::string& path) noexcept;

// A file that takes its name only when it is complete and synced. Until Commit, and if that never
// comes, whatever had the name is untouched.
class AtomicFile {
 public:
  explicit AtomicFile(std::string path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void Append(std::string_view data) { file_->Append(data); }
  // Does all that a full disk could make fail. Commit calls it, if need be.
  void Finish();
  void Commit();
  // Where the contents are until then. The caller may move a finished file from there itself.
  const std::string& draft_path() const { return draft_path_; }

 private:
  std::string path_;
  std::string draft_path_;  // empty once committed
  Ref<WritableFile> file_;  // null once finished
};

// Through an AtomicFile, where the filesystem prefers one.
void WriteFile(const std::string& path, std::string_view contents);

}  // namespace tfcore::fs
