// What a storage backend implements. Callers use fs/files.h, which picks the backend by the path's
// scheme. Paths arrive whole, scheme included, and are literal. Errors name the path.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ref.h"

namespace tfcore::fs {

struct FileInfo {
  uint64_t size = 0;
  bool is_directory = false;
  int64_t mtime_nsec = 0;
};

// What RemoveTree had to leave.
struct Undeleted {
  uint64_t files = 0;
  uint64_t directories = 0;
};

class ReadableFile : public RefCounted {
 public:
  // As it was when the file was opened.
  virtual uint64_t size() const = 0;
  // Returns the number of bytes read: fewer than `count` only at the end. Safe from many threads.
  virtual size_t Read(uint64_t offset, size_t count, char* out) const = 0;
};

class WritableFile : public RefCounted {
 public:
  virtual void Append(std::string_view data) = 0;
  // Where the next byte will go.
  virtual uint64_t Tell() = 0;
  // Hands what was appended to the backend.
  virtual void Flush() = 0;
  // Makes what was appended survive a power cut.
  virtual void Sync() = 0;
  // Reports errors that were put off. A file that is dropped unclosed may never appear.
  virtual void Close() = 0;
};

// Safe to use from any thread. POSIX, plugins and Python's backends all implement this.
class FileSystem : public RefCounted {
 public:
  virtual Ref<ReadableFile> OpenForReading(const std::string& path) = 0;
  // Creates the file if it is missing, and empties it unless `append` is set.
  virtual Ref<WritableFile> OpenForWriting(const std::string& path, bool append) = 0;
  // Empty if nothing is there.
  virtual std::optional<FileInfo> Stat(const std::string& path) = 0;
  // The names in a directory, in any order, without "." and "..". An object store may end a
  // directory's name with a slash.
  virtual std::vector<std::string> List(const std::string& path) = 0;
  // Its parent exists. Throws kAlreadyExists if the name is taken.
  virtual void MakeDirectory(const std::string& path) = 0;
  virtual void RemoveFile(const std::string& path) = 0;
  // It must be empty.
  virtual void RemoveDirectory(const std::string& path) = 0;

  // The rest have defaults, made of the above.
  virtual bool Exists(const std::string& path);
  virtual bool IsDirectory(const std::string& path);
  virtual void MakeDirectories(const std::string& path);
  // Removes all that it can, and then throws the first error.
  virtual void RemoveTree(const std::string& path, Undeleted& undeleted);
  virtual std::vector<std::string> Match(const std::string& pattern);
  // Both replace `to`. Rename does it in one step, and durably, as far as the backend can.
  virtual void Copy(const std::string& from, const std::string& to);
  virtual void Rename(const std::string& from, const std::string& to);
  // Gives a file a second, unused name, without copying it. Returns false if the backend cannot.
  virtual bool Link(const std::string& from, const std::string& to);
  // Whether a file that should appear whole is best written under another name and then renamed.
  virtual bool PrefersDraft(const std::string& path);

 protected:
  // Whether RemoveTree enters it.
  virtual bool IsTree(const std::string& path) { return IsDirectory(path); }
};

// Serves paths that start with "scheme://" from now on. Throws kAlreadyExists if it is taken.
void RegisterFileSystem(std::string_view scheme, Ref<FileSystem> file_system);
void RequireFreeScheme(std::string_view scheme);
// The registered ones, with "" and "file".
std::vector<std::string> Schemes();

// Is asked about a scheme that is not registered, and throws if it has nothing either. What it
// gives serves the scheme until something is registered for it.
using FileSystemFinder = Ref<FileSystem> (*)(const std::string& scheme);
void SetFileSystemFinder(FileSystemFinder finder);

// Throws kUnimplemented for a scheme that has none.
FileSystem& FileSystemFor(std::string_view path);

// Serves plain paths and "file://".
Ref<FileSystem> MakeLocalFileSystem();

}  // namespace tfcore::fs
