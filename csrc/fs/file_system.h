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
  // Makes what was appended survive a power cut.
  virtual void Sync() = 0;
  // Reports errors that were put off. Dropping the file closes it too, silently.
  virtual void Close() = 0;
};

// Safe to use from any thread.
class FileSystem : public RefCounted {
 public:
  virtual Ref<ReadableFile> OpenForReading(const std::string& path) = 0;
  // Creates the file, or empties it.
  virtual Ref<WritableFile> OpenForWriting(const std::string& path) = 0;
  // Empty if nothing is there.
  virtual std::optional<FileInfo> Stat(const std::string& path) = 0;
  // The names in a directory, in any order, without "." and "..".
  virtual std::vector<std::string> List(const std::string& path) = 0;
  // Its parent exists. Succeeds if the directory does too.
  virtual void MakeDirectory(const std::string& path) = 0;
  // Replaces `to` in one step, and durably, as far as the backend can.
  virtual void Rename(const std::string& from, const std::string& to) = 0;
  // Gives a file a second, unused name, without copying it. Returns false if the backend cannot.
  virtual bool Link(const std::string& from, const std::string& to) = 0;
  // A file or an empty directory.
  virtual void Remove(const std::string& path) = 0;
};

// Serves paths that start with "scheme://" from now on. Throws kAlreadyExists if it is taken.
void RegisterFileSystem(std::string_view scheme, Ref<FileSystem> file_system);
// Throws kUnimplemented for a scheme that has none.
FileSystem& FileSystemFor(std::string_view path);

// Serves plain paths and "file://".
Ref<FileSystem> MakeLocalFileSystem();

}  // namespace tfcore::fs
