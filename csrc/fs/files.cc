#include "fs/files.h"

#include <algorithm>
#include <atomic>
#include <cctype>

#include "base/error.h"
#include "base/mutex.h"
#include "fs/drafts.h"

namespace tfcore::fs {
namespace {

constexpr std::string_view kSchemeMark = "://";

struct Registry {
  // Never destroyed, so that files may be used while the process exits.
  static Registry& Global() {
    static auto* registry = new Registry;
    return *registry;
  }

  using Table = std::vector<std::pair<std::string, Ref<FileSystem>>>;

  static FileSystem* Find(const Table& table, std::string_view scheme) {
    for (const auto& [name, file_system] : table) {
      if (name == scheme) return file_system.get();
    }
    return nullptr;
  }

  void RequireFree(std::string_view scheme) const {
    if (!Find(registered, scheme)) return;
    Fail(Code::kAlreadyExists, "the scheme '", scheme, "' has a filesystem already");
  }

  const Ref<FileSystem> local = MakeLocalFileSystem();
  std::atomic<FileSystemFinder> finder = nullptr;
  Mutex mutex;
  Table registered{{"", local}, {"file", local}};
  Table found;
};

}  // namespace

void RegisterFileSystem(std::string_view scheme, Ref<FileSystem> file_system) {
  Registry& registry = Registry::Global();
  const Lock lock(registry.mutex);
  registry.RequireFree(scheme);
  registry.registered.emplace_back(scheme, std::move(file_system));
}

void RequireFreeScheme(std::string_view scheme) {
  Registry& registry = Registry::Global();
  const Lock lock(registry.mutex);
  registry.RequireFree(scheme);
}

std::vector<std::string> Schemes() {
  Registry& registry = Registry::Global();
  const Lock lock(registry.mutex);
  std::vector<std::string> schemes;
  for (const auto& entry : registry.registered) schemes.push_back(entry.first);
  return schemes;
}

void SetFileSystemFinder(FileSystemFinder finder) { Registry::Global().finder = finder; }

FileSystem& FileSystemFor(std::string_view path) {
  TFC_REQUIRE(path.find('\0') == path.npos, "a path cannot hold a NUL character");
  Registry& registry = Registry::Global();
  const std::string scheme(SchemeOf(path));
  if (scheme.empty()) return *registry.local;
  {
    const Lock lock(registry.mutex);
    if (FileSystem* known = Registry::Find(registry.registered, scheme)) return *known;
    if (FileSystem* known = Registry::Find(registry.found, scheme)) return *known;
  }
  const FileSystemFinder finder = registry.finder;
  if (!finder) {
    Fail(Code::kUnimplemented, path, ": no filesystem serves the scheme '", scheme,
         "'. Install a filesystem plugin for it, and load it with TF_RegisterFilesystemPlugin");
  }
  Ref<FileSystem> found;
  try {
    found = finder(scheme);  // unlocked, since it may run Python
  } catch (const Error& error) {
    Fail(error.code(), path, ": ", error.message());
  }
  const Lock lock(registry.mutex);
  registry.found.emplace_back(scheme, std::move(found));
  return *Registry::Find(registry.found, scheme);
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
  if (slash == path.npos) return "";
  const size_t root = RootLength(path);
  // Plugins expect "gs://bucket/", and not "gs://bucket".
  const bool follows_host =
      path.substr(0, root).ends_with(kSchemeMark) && path.find('/', root) == slash;
  if (follows_host) return std::string(path.substr(0, slash + 1 < path.size() ? slash + 1 : root));
  return std::string(path.substr(0, std::max(slash, root)));
}

std::string BaseNameOf(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

size_t RootLength(std::string_view path) {
  const std::string_view scheme = SchemeOf(path);
  const size_t length = scheme.empty() ? 0 : scheme.size() + kSchemeMark.size();
  return path.substr(length).starts_with('/') ? length + 1 : length;
}

std::optional<FileInfo> Stat(const std::string& path) { return FileSystemFor(path).Stat(path); }

bool Exists(const std::string& path) { return FileSystemFor(path).Exists(path); }

bool IsFile(const std::string& path) {
  const std::optional<FileInfo> info = Stat(path);
  return info && !info->is_directory;
}

bool IsDirectory(const std::string& path) { return FileSystemFor(path).IsDirectory(path); }

std::vector<std::string> ListDirectory(const std::string& path) {
  std::vector<std::string> names = FileSystemFor(path).List(path);
  for (std::string& name : names) {
    if (name.ends_with('/')) name.pop_back();
  }
  std::erase(names, "");
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::vector<std::string> MatchPaths(const std::string& pattern) {
  std::vector<std::string> paths = FileSystemFor(pattern).Match(pattern);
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

Ref<WritableFile> OpenForWriting(const std::string& path) {
  return FileSystemFor(path).OpenForWriting(path, false);
}

Ref<WritableFile> OpenForAppending(const std::string& path) {
  return FileSystemFor(path).OpenForWriting(path, true);
}

void MakeDirectory(const std::string& path) { FileSystemFor(path).MakeDirectory(path); }

void MakeDirectories(const std::string& path) { FileSystemFor(path).MakeDirectories(path); }

void Copy(const std::string& from, const std::string& to) {
  FileSystem& file_system = FileSystemFor(from);
  if (&file_system != &FileSystemFor(to)) return CopyContents(from, to);
  file_system.Copy(from, to);
}

void CopyContents(const std::string& from, const std::string& to) {
  const Ref<ReadableFile> source = Open(from);
  std::string buffer(size_t{1} << 20, '\0');
  // Some backends report a missing file only now, and `to` must not be emptied in vain.
  size_t count = source->Read(0, buffer.size(), buffer.data());
  const Ref<WritableFile> target = OpenForWriting(to);
  for (uint64_t offset = count;; offset += count) {
    target->Append({buffer.data(), count});
    if (count < buffer.size()) break;
    count = source->Read(offset, buffer.size(), buffer.data());
  }
  target->Close();
}

void Rename(const std::string& from, const std::string& to) {
  FileSystem& file_system = FileSystemFor(from);
  if (&file_system != &FileSystemFor(to)) {
    Fail(Code::kUnimplemented, from, " cannot be moved to ", to, ", on another filesystem");
  }
  file_system.Rename(from, to);
}

void RemoveFile(const std::string& path) { FileSystemFor(path).RemoveFile(path); }

void RemoveDirectory(const std::string& path) { FileSystemFor(path).RemoveDirectory(path); }

void RemoveTree(const std::string& path, Undeleted* undeleted) {
  Undeleted ignored;
  if (undeleted) *undeleted = {};
  FileSystemFor(path).RemoveTree(path, undeleted ? *undeleted : ignored);
}

void Remove(const std::string& path) {
  if (IsDirectory(path)) return RemoveDirectory(path);
  RemoveFile(path);
}

bool TryRemove(const std::string& path) noexcept {
  try {
    Remove(path);
    return true;
  } catch (...) {
    return false;
  }
}

AtomicFile::AtomicFile(std::string path)
    : path_(std::move(path)), draft_path_(NewDraftPath(DirectoryOf(path_))) {
  FileSystem& file_system = FileSystemFor(path_);
  try {
    file_ = file_system.OpenForWriting(draft_path_, false);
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
  if (!FileSystemFor(path).PrefersDraft(path)) {
    const Ref<WritableFile> file = OpenForWriting(path);
    file->Append(contents);
    return file->Close();
  }
  ReplaceFile(path, contents);
}

}  // namespace tfcore::fs
