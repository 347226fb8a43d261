// The local filesystem. Files are read, not mapped: another process may rewrite a loaded model.
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/error.h"
#include "fs/drafts.h"
#include "fs/files.h"

namespace tfcore::fs {
namespace {

Code CodeOf(int number) {
  switch (number) {
    case ENOENT:
      return Code::kNotFound;
    case EEXIST:
      return Code::kAlreadyExists;
    case EACCES:
    case EPERM:
    case EROFS:
      return Code::kPermissionDenied;
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
    case EMFILE:
    case ENFILE:
    case ENOMEM:
      return Code::kResourceExhausted;
    case EISDIR:
    case ENOTDIR:
    case ENOTEMPTY:
    case EBUSY:
    case EBADF:
      return Code::kFailedPrecondition;
    case EINVAL:
    case ENAMETOOLONG:
      return Code::kInvalidArgument;
    default:
      return Code::kUnknown;
  }
}

[[noreturn]] void FailOn(const std::string& path, int number = errno) {
  Fail(CodeOf(number), path, ": ", std::generic_category().message(number));
}

const char* NativePath(const std::string& path) {
  constexpr std::string_view kPrefix = "file://";
  return path.c_str() + (path.starts_with(kPrefix) ? kPrefix.size() : 0);
}

class Descriptor {
 public:
  Descriptor(std::string path, int flags, mode_t mode = 0666) : path_(std::move(path)) {
    do {
      number_ = open(NativePath(path_), flags | O_CLOEXEC, mode);
    } while (number_ < 0 && errno == EINTR);
    if (number_ < 0) FailOn(path_);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  const std::string& path() const { return path_; }
  int number() const { return number_; }
  void Close() {
    if (close(std::exchange(number_, -1)) != 0 && errno != EINTR) FailOn(path_);
  }

 private:
  std::string path_;
  int number_ = -1;
};

class LocalReadableFile final : public ReadableFile {
 public:
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  explicit LocalReadableFile(const std::string& path) : file_(path, O_RDONLY | O_NONBLOCK) {
    struct stat info = {};
    if (fstat(file_.number(), &info) != 0) FailOn(path);
    if (S_ISDIR(info.st_mode)) FailOn(path, EISDIR);
    if (!S_ISREG(info.st_mode)) Fail(Code::kFailedPrecondition, path, " is not a regular file");
    size_ = static_cast<uint64_t>(info.st_size);
  }

  uint64_t size() const override { return size_; }

  size_t Read(uint64_t offset, size_t count, char* out) const override {
    size_t done = 0;
    while (done < count) {
      const ssize_t got =
          pread(file_.number(), out + done, count - done, static_cast<off_t>(offset + done));
      if (got == 0) break;
      if (got < 0 && errno != EINTR) FailOn(file_.path());
      if (got > 0) done += static_cast<size_t>(got);
    }
    return done;
  }

 private:
  Descriptor file_;
  uint64_t size_ = 0;
};

class LocalWritableFile final : public WritableFile {
 public:
  LocalWritableFile(const std::string& path, bool append)
      : file_(path, O_WRONLY | O_CREAT | (append ? O_APPEND : O_TRUNC)) {
    const off_t end = append ? lseek(file_.number(), 0, SEEK_END) : 0;
    if (end > 0) position_ = static_cast<uint64_t>(end);
  }
  LocalWritableFile(const LocalWritableFile&) = delete;
  LocalWritableFile& operator=(const LocalWritableFile&) = delete;
  ~LocalWritableFile() override { TryWrite(pending_); }

  void Append(std::string_view data) override {
    if (file_.number() < 0) FailOn(file_.path(), EBADF);
    if (pending_.size() + data.size() > kBufferSize) Flush();
    if (data.size() <= kBufferSize) {
      pending_ += data;
    } else if (!TryWrite(data)) {
      FailOn(file_.path());
    }
    position_ += data.size();
  }

  uint64_t Tell() override { return position_; }

  void Flush() override {
    const bool is_written = TryWrite(pending_);
    pending_.clear();
    if (!is_written) FailOn(file_.path());
  }

  void Sync() override {
    Flush();
    if (fsync(file_.number()) != 0 && errno != EINVAL) FailOn(file_.path());
  }

  void Close() override {
    Flush();
    file_.Close();
  }

 private:
  static constexpr size_t kBufferSize = size_t{1} << 16;

  bool TryWrite(std::string_view data) const noexcept {
    while (!data.empty()) {
      const ssize_t written = write(file_.number(), data.data(), data.size());
      if (written < 0 && errno != EINTR) return false;
      if (written > 0) data.remove_prefix(static_cast<size_t>(written));
    }
    return true;
  }

  Descriptor file_;
  std::string pending_;
  uint64_t position_ = 0;
};

int64_t ModificationTime(const struct stat& info) {
#ifdef __APPLE__
  const timespec time = info.st_mtimespec;
#else
  const timespec time = info.st_mtim;
#endif
  return int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

class LocalFileSystem final : public FileSystem {
 public:
  Ref<ReadableFile> OpenForReading(const std::string& path) override {
    return MakeRef<LocalReadableFile>(path);
  }

  Ref<WritableFile> OpenForWriting(const std::string& path, bool append) override {
    return MakeRef<LocalWritableFile>(path, append);
  }

  std::optional<FileInfo> Stat(const std::string& path) override {
    struct stat info = {};
    if (stat(NativePath(path), &info) == 0) {
      return FileInfo{static_cast<uint64_t>(info.st_size), S_ISDIR(info.st_mode),
                      ModificationTime(info)};
    }
    if (errno != ENOENT && errno != ENOTDIR) FailOn(path);
    return std::nullopt;
  }

  std::vector<std::string> List(const std::string& path) override {
    DIR* directory = opendir(NativePath(path));
    if (!directory) FailOn(path);
    std::vector<std::string> names;
    while (const dirent* entry = readdir(directory)) {
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
    }
    closedir(directory);
    return names;
  }

  void MakeDirectory(const std::string& path) override {
    if (mkdir(NativePath(path), 0777) != 0) FailOn(path);
  }

  void Copy(const std::string& from, const std::string& to) override {
    struct stat source = {};
    struct stat target = {};
    if (stat(NativePath(from), &source) != 0) FailOn(from);
    const bool is_new = stat(NativePath(to), &target) != 0;
    if (!is_new && source.st_dev == target.st_dev && source.st_ino == target.st_ino) return;
    // A new file has the source's permissions before it has any of its contents.
    if (is_new && S_ISREG(source.st_mode)) {
      Descriptor(to, O_WRONLY | O_CREAT, (source.st_mode & 0777) | S_IWUSR).Close();
    }
    CopyContents(from, to);
  }

  void Rename(const std::string& from, const std::string& to) override {
    if (std::rename(NativePath(from), NativePath(to)) != 0) FailOn(errno == ENOENT ? from : to);
    SyncDirectory(DirectoryOf(to));
  }

  bool Link(const std::string& from, const std::string& to) override {
    return link(NativePath(from), NativePath(to)) == 0;
  }

  void RemoveFile(const std::string& path) override {
    if (unlink(NativePath(path)) != 0) FailOn(path);
  }

  void RemoveDirectory(const std::string& path) override {
    if (rmdir(NativePath(path)) != 0) FailOn(path);
  }

  // Renaming would put a plain file in the place of a link or a device.
  bool PrefersDraft(const std::string& path) override {
    struct stat info = {};
    return lstat(NativePath(path), &info) != 0 || S_ISREG(info.st_mode);
  }

 private:
  // A link is removed, and what it points at is left.
  bool IsTree(const std::string& path) override {
    struct stat info = {};
    return lstat(NativePath(path), &info) == 0 && S_ISDIR(info.st_mode);
  }
};

}  // namespace

Ref<FileSystem> MakeLocalFileSystem() { return MakeRef<LocalFileSystem>(); }

}  // namespace tfcore::fs
