#include "fs/files.h"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cctype>

#include "base/error.h"
#include "base/mutex.h"
#include "base/platform/platform.h"

namespace tfcore::fs {
namespace {

constexpr std::string_view kSchemeMark = "://";

struct Registry {
  // Never destroyed, so that files may be used while the process exits.
  static Registry& Global() {
    static auto* registry = new Registry;
    return *registry;
  }

  FileSystem* Find(std::string_view scheme) const {
    if (scheme.empty() || scheme == "file") return local.get();
    for (const auto& [name, file_system] : others) {
      if (name == scheme) return file_system.get();
    }
    return nullptr;
  }

  const Ref<FileSystem> local = MakeLocalFileSystem();
  Mutex mutex;
  std::vector<std::pair<std::string, Ref<FileSystem>>> others;
};

// The length of "/" or "scheme://", which no operation on a path removes.
size_t RootLength(std::string_view path) {
  const std::string_view scheme = SchemeOf(path);
  const size_t length = scheme.empty() ? 0 : scheme.size() + kSchemeMark.size();
  return path.substr(length).starts_with('/') ? length + 1 : length;
}

std::optional<FileInfo> Stat(const std::string& path) { return FileSystemFor(path).Stat(path); }

std::string DraftPath(const std::string& path) {
  static std::atomic<uint64_t> counter{0};
  const auto microseconds = static_cast<uint64_t>(platform::MonotonicSeconds() * 1e6);
  return JoinPath(DirectoryOf(path),
                  StrCat(".tfcore-", getpid(), "-", microseconds, "-", counter++, ".tmp"));
}

}  // namespace

void RegisterFileSystem(std::string_view scheme, Ref<FileSystem> file_system) {
  Registry& registry = Registry::Global();
  const Lock lock(registry.mutex);
  if (registry.Find(scheme)) {
    Fail(Code::kAlreadyExists, "the scheme '", scheme, "' has a filesystem already");
  }
  registry.others.emplace_back(scheme, std::move(file_system));
}

FileSystem& FileSystemFor(std::string_view path) {
  TFC_REQUIRE(path.find('\0') == path.npos, "a path cannot hold a NUL character");
  Registry& registry = Registry::Global();
  const std::string_view scheme = SchemeOf(path);
  if (scheme.empty()) return *registry.local;
  const Lock lock(registry.mutex);
  if (FileSystem* found = registry.Find(scheme)) return *found;
  Fail(Code::kUnimplemented, path, ": no filesystem serves the scheme '", scheme,
       "'. Copy the files to a local folder");
}

std::string_view SchemeOf(std::string_view path) {
  const size_t end = path.find(kSchemeMark);
  if (end == path.npos || std::isalpha(static_cast<unsigned char>(path[0])) == 0) return {};
  const std::string_view scheme = path.substr(0, end);
  const bool is_valid = std::all_of(scheme.begin(), scheme.end(), [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '+' || c == '-' || c == '.';
  });
  return is_valid ? scheme : std::string_view();
}

std::string JoinPath(std::string_view directory, std::string_view name) {
  return StrCat(directory, directory.empty() || directory.ends_with('/') ? "" : "/", name);
}

std::string DirectoryOf(std::string_view path) {
  const size_t slash = path.rfind('/');
  return std::string(path.substr(0, slash == path.npos ? 0 : std::max(slash, RootLength(path))));
}

std::string BaseNameOf(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

bool IsFile(const std::string& path) {
  const std::optional<FileInfo> info = Stat(path);
  return info && !info->is_directory;
}

bool IsDirectory(const std::string& path) {
  const std::optional<FileInfo> info = Stat(path);
  return info && info->is_directory;
}

std::vector<std::string> ListDirectory(const std::string& path) {
  std::vector<std::string> names = FileSystemFor(path).List(path);
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<std::string> MatchPaths(const std::string& pattern) {
  const size_t wildcard = pattern.find_first_of("*?[\\");
  if (wildcard == pattern.npos) {
    return Stat(pattern) ? std::vector<std::string>{pattern} : std::vector<std::string>{};
  }
  std::vector<std::string> paths{DirectoryOf(pattern.substr(0, wildcard))};
  for (size_t begin = pattern.rfind('/', wildcard) + 1; begin < pattern.size();) {
    const size_t end = std::min(pattern.find('/', begin), pattern.size());
    const std::string part = pattern.substr(begin, end - begin);
    begin = end + 1;
    if (part.empty()) continue;
    std::vector<std::string> matches;
    for (const std::string& directory : paths) {
      const std::string listed = directory.empty() ? "." : directory;
      if (!IsDirectory(listed)) continue;
      for (const std::string& name : ListDirectory(listed)) {
        if (fnmatch(part.c_str(), name.c_str(), 0) == 0) {
          matches.push_back(JoinPath(directory, name));
        }
      }
    }
    paths = std::move(matches);
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

Ref<ReadableFile> Open(const std::string& path) { return FileSystemFor(path).OpenForReading(path); }

std::string ReadFile(const std::string& path) {
  const Ref<ReadableFile> file = Open(path);
  // One byte more than expected shows whether the end is there: some files misstate their size.
  std::string contents(file->size() + 1, '\0');
  size_t filled = 0;
  while (true) {
    filled += file->Read(filled, contents.size() - filled, contents.data() + filled);
    if (filled < contents.size()) break;
    contents.resize(2 * contents.size() + 4096);
  }
  contents.resize(filled);
  return contents;
}

void MakeDirectories(const std::string& path) {
  std::vector<std::string> missing;
  for (std::string next = path; next.size() > RootLength(next) && !IsDirectory(next);
       next = DirectoryOf(next)) {
    missing.push_back(next);
  }
  for (; !missing.empty(); missing.pop_back()) FileSystemFor(path).MakeDirectory(missing.back());
}

void Rename(const std::string& from, const std::string& to) {
  FileSystem& file_system = FileSystemFor(from);
  if (&file_system != &FileSystemFor(to)) {
    Fail(Code::kUnimplemented, from, " cannot be moved to ", to, ", on another filesystem");
  }
  file_system.Rename(from, to);
}

void Remove(const std::string& path) { FileSystemFor(path).Remove(path); }

bool TryRemove(const std::string& path) noexcept {
  try {
    Remove(path);
    return true;
  } catch (...) {
    return false;
  }
}

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)), draft_path_(DraftPath(path_)) {
  FileSystem& file_system = FileSystemFor(path_);
  try {
    file_ = file_system.OpenForWriting(draft_path_);
  } catch (const Error& error) {
    Fail(error.code(), path_, " cannot be written: ", error.message());
  }
}

AtomicFile::~AtomicFile() {
  file_ = nullptr;
  if (!draft_path_.empty()) TryRemove(draft_path_);
}

void AtomicFile::Finish() {
  if (!file_) return;
  file_->Sync();
  file_->Close();
  file_ = nullptr;
}

void AtomicFile::Commit() {
  Finish();
  Rename(draft_path_, path_);
  draft_path_.clear();
}

void WriteFile(const std::string& path, std::string_view contents) {
  AtomicFile file(path);
  file.Append(contents);
  file.Commit();
}

}  // namespace tfcore::fs
