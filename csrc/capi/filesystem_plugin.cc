// Presents the function tables of a filesystem plugin as an fs::FileSystem.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "capi/internal.h"
#include "capi/plugin.h"
#include "fs/files.h"
#include "tensorflow/c/c_api.h"
#include "tensorflow/c/experimental/filesystem/filesystem_interface.h"

namespace tfcore::capi {
namespace {

// The status of one call about one path.
struct Outcome : TF_Status {
  explicit Outcome(const std::string& about) : path(about) {}

  template <typename Function>
  Function* Need(Function* function, const char* name) const {
    if (!function) Fail(Code::kUnimplemented, path, ": its filesystem plugin has no ", name);
    return function;
  }

  void Check() {
    if (code == TF_OK) return;
    if (message.find(path) == message.npos) message = StrCat(path, ": ", message);
    ThrowIfFailed(*this);
  }

  // The second code says that a parent is a file, or that a file is no directory.
  bool IsFound() {
    if (code == TF_NOT_FOUND || code == TF_FAILED_PRECONDITION) return false;
    Check();
    return true;
  }

  const std::string& path;
};

#define TFC_PLUGIN(table, function) outcome.Need((table).function, #function)

// The part of a URI after its host, without empty, "." and ".." levels.
std::string CleanPathOf(std::string_view uri) {
  uri.remove_prefix(fs::SchemeOf(uri).size() + std::strlen("://"));
  std::string clean;
  for (size_t slash = uri.find('/'); slash != uri.npos;) {
    const size_t next = uri.find('/', slash + 1);
    const std::string_view level = uri.substr(slash, next - slash);
    if (level == "/..") {
      if (!clean.empty()) clean.resize(clean.rfind('/'));
    } else if (level != "/" && level != "/.") {
      clean += level;
    }
    slash = next;
  }
  return clean.empty() ? "/" : clean;
}

template <typename Table>
Table CopyTable(const Table* given, size_t size, int abi, int known_abi, const char* name) {
  Table table = {};
  if (!given) return table;
  if (abi != known_abi) {
    Fail(Code::kFailedPrecondition, "its ", name, " has ABI version ", abi, ", and tfcore's has ",
         known_abi);
  }
  if (size % sizeof(void*) == 0) std::memcpy(&table, given, std::min(size, sizeof table));
  if (size == 0 || size % sizeof(void*) != 0) {
    Fail(Code::kFailedPrecondition, "it gives the size of its ", name, " as ", size,
         ". It must call TF_SetFilesystemVersionMetadata");
  }
  if (!table.cleanup) Fail(Code::kFailedPrecondition, "its ", name, " lacks the required cleanup");
  return table;
}

struct Tables {
  explicit Tables(const TF_FilesystemPluginOps& ops)
      : system(CopyTable(ops.filesystem_ops, ops.filesystem_ops_size, ops.filesystem_ops_abi,
                         TF_FILESYSTEM_OPS_ABI, "TF_FilesystemOps")),
        reader(CopyTable(ops.random_access_file_ops, ops.random_access_file_ops_size,
                         ops.random_access_file_ops_abi, TF_RANDOM_ACCESS_FILE_OPS_ABI,
                         "TF_RandomAccessFileOps")),
        writer(CopyTable(ops.writable_file_ops, ops.writable_file_ops_size,
                         ops.writable_file_ops_abi, TF_WRITABLE_FILE_OPS_ABI,
                         "TF_WritableFileOps")) {
    const TF_ReadOnlyMemoryRegionOps region =
        CopyTable(ops.read_only_memory_region_ops, ops.read_only_memory_region_ops_size,
                  ops.read_only_memory_region_ops_abi, TF_READ_ONLY_MEMORY_REGION_OPS_ABI,
                  "TF_ReadOnlyMemoryRegionOps");
    const auto require = [&](bool holds, const char* what) {
      if (!holds) Fail(Code::kFailedPrecondition, "its scheme '", ops.scheme, "' lacks ", what);
    };
    require(ops.filesystem_ops != nullptr, "a TF_FilesystemOps");
    require(system.init != nullptr, "the required init");
    require(!system.new_random_access_file || reader.cleanup, "a TF_RandomAccessFileOps");
    require((!system.new_writable_file && !system.new_appendable_file) || writer.cleanup,
            "a TF_WritableFileOps");
    require((!system.new_read_only_memory_region_from_file && !region.cleanup) ||
                (region.data && region.length),
            "a complete TF_ReadOnlyMemoryRegionOps");
  }

  const TF_FilesystemOps system;
  const TF_RandomAccessFileOps reader;
  const TF_WritableFileOps writer;
};

// The usual plugin for gs://, tensorflow-io-gcs-filesystem 0.37, has faults that end the process.
bool IsGcs(const TF_FilesystemPluginOps& ops) { return std::string_view(ops.scheme) == "gs"; }

// Its HTTP client overruns a buffer on a longer response.
constexpr size_t kMaxGcsRead = size_t{128} << 10;

// It reads these at its first use, and crashes on one that is unset.
// Zeros turn off its read buffer, which overruns on a backward seek, and its cache of statuses,
// which its own writes leave stale.
void DefineGcsSettings() {
  for (const char* name :
       {"GCS_READ_CACHE_BLOCK_SIZE_MB", "GCS_READ_CACHE_MAX_SIZE_MB",
        "GCS_READ_CACHE_MAX_STALENESS", "GCS_STAT_CACHE_MAX_AGE", "GCS_STAT_CACHE_MAX_ENTRIES"}) {
    setenv(name, "0", /*overwrite=*/0);
  }
}

class PluginWritableFile final : public fs::WritableFile {
 public:
  PluginWritableFile(const TF_WritableFileOps& ops, TF_WritableFile file, std::string path)
      : ops_(ops), file_(file), path_(std::move(path)) {}
  PluginWritableFile(const PluginWritableFile&) = delete;
  PluginWritableFile& operator=(const PluginWritableFile&) = delete;
  ~PluginWritableFile() override { ops_.cleanup(&file_); }

  void Append(std::string_view data) override {
    Outcome outcome = Begin();
    TFC_PLUGIN(ops_, append)(&file_, data.empty() ? "" : data.data(), data.size(), &outcome);
    outcome.Check();
  }

  uint64_t Tell() override {
    Outcome outcome = Begin();
    const int64_t position = TFC_PLUGIN(ops_, tell)(&file_, &outcome);
    outcome.Check();
    return static_cast<uint64_t>(position);
  }

  void Flush() override { CallIfGiven(ops_.flush, false); }
  void Sync() override { CallIfGiven(ops_.sync, false); }
  void Close() override { CallIfGiven(ops_.close, true); }

 private:
  Outcome Begin() const {
    if (is_closed_) Fail(Code::kFailedPrecondition, path_, " has been closed");
    return Outcome(path_);
  }

  void CallIfGiven(void (*function)(const TF_WritableFile*, TF_Status*), bool closes) {
    Outcome outcome = Begin();
    is_closed_ = closes;
    if (function) function(&file_, &outcome);
    outcome.Check();
  }

  const TF_WritableFileOps& ops_;
  TF_WritableFile file_;
  const std::string path_;
  bool is_closed_ = false;
};

class PluginFileSystem final : public fs::FileSystem {
 public:
  PluginFileSystem(const TF_FilesystemPluginOps& ops, void (*free)(void*))
      : tables_(ops), free_(free), max_read_(IsGcs(ops) ? kMaxGcsRead : SIZE_MAX) {
    TF_Status status;
    ops_.init(&self_, &status);
    ThrowIfFailed(status);
  }
  PluginFileSystem(const PluginFileSystem&) = delete;
  PluginFileSystem& operator=(const PluginFileSystem&) = delete;
  ~PluginFileSystem() override { ops_.cleanup(&self_); }

  Ref<fs::ReadableFile> OpenForReading(const std::string& path) override {
    Outcome outcome(path);
    TF_RandomAccessFile file = {};
    TFC_PLUGIN(ops_, new_random_access_file)(&self_, Translate(path).c_str(), &file, &outcome);
    outcome.Check();
    return MakeRef<Reader>(*this, file, path);
  }

  Ref<fs::WritableFile> OpenForWriting(const std::string& path, bool append) override {
    Outcome outcome(path);
    TF_WritableFile file = {};
    const auto open =
        append ? TFC_PLUGIN(ops_, new_appendable_file) : TFC_PLUGIN(ops_, new_writable_file);
    open(&self_, Translate(path).c_str(), &file, &outcome);
    outcome.Check();
    return MakeRef<PluginWritableFile>(tables_.writer, file, path);
  }

  std::optional<fs::FileInfo> Stat(const std::string& path) override {
    Outcome outcome(path);
    TF_FileStatistics stats = {};
    TFC_PLUGIN(ops_, stat)(&self_, Translate(path).c_str(), &stats, &outcome);
    if (!outcome.IsFound()) return std::nullopt;
    return fs::FileInfo{static_cast<uint64_t>(std::max<int64_t>(stats.length, 0)),
                        stats.is_directory, stats.mtime_nsec};
  }

  bool Exists(const std::string& path) override {
    if (!ops_.path_exists) return FileSystem::Exists(path);
    Outcome outcome(path);
    ops_.path_exists(&self_, Translate(path).c_str(), &outcome);
    return outcome.IsFound();
  }

  bool IsDirectory(const std::string& path) override {
    if (!ops_.is_directory) return FileSystem::IsDirectory(path);
    Outcome outcome(path);
    const bool is_directory = ops_.is_directory(&self_, Translate(path).c_str(), &outcome);
    return outcome.IsFound() && is_directory;
  }

  std::vector<std::string> List(const std::string& path) override {
    Outcome outcome(path);
    return TakeNames(TFC_PLUGIN(ops_, get_children), Translate(path), outcome);
  }

  std::vector<std::string> Match(const std::string& pattern) override {
    if (!ops_.get_matching_paths) return FileSystem::Match(pattern);
    Outcome outcome(pattern);
    return TakeNames(ops_.get_matching_paths, pattern, outcome);
  }

  void MakeDirectory(const std::string& path) override {
    Call(ops_.create_dir, "create_dir", path);
  }

  void MakeDirectories(const std::string& path) override {
    if (!ops_.recursively_create_dir) return FileSystem::MakeDirectories(path);
    Call(ops_.recursively_create_dir, "recursively_create_dir", path);
  }

  void RemoveFile(const std::string& path) override { Call(ops_.delete_file, "delete_file", path); }

  void RemoveDirectory(const std::string& path) override {
    Call(ops_.delete_dir, "delete_dir", path);
  }

  void RemoveTree(const std::string& path, fs::Undeleted& undeleted) override {
    if (!ops_.delete_recursively) return FileSystem::RemoveTree(path, undeleted);
    Outcome outcome(path);
    ops_.delete_recursively(&self_, Translate(path).c_str(), &undeleted.files,
                            &undeleted.directories, &outcome);
    outcome.Check();
  }

  void Copy(const std::string& from, const std::string& to) override {
    if (!Transfer(ops_.copy_file, from, to)) FileSystem::Copy(from, to);
  }

  void Rename(const std::string& from, const std::string& to) override {
    if (!Transfer(ops_.rename_file, from, to)) FileSystem::Rename(from, to);
  }

 private:
  class Reader final : public fs::ReadableFile {
   public:
    Reader(PluginFileSystem& owner, TF_RandomAccessFile file, std::string path)
        : owner_(owner), file_(file), path_(std::move(path)) {}
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader() override { owner_.tables_.reader.cleanup(&file_); }

    uint64_t size() const override {
      if (size_ < 0) size_ = owner_.SizeOf(path_);
      return static_cast<uint64_t>(size_);
    }

    size_t Read(uint64_t offset, size_t count, char* out) const override {
      size_t done = 0;
      while (done < count) {
        const size_t wanted = std::min(count - done, owner_.max_read_);
        const size_t got = ReadOnce(offset + done, wanted, out + done);
        done += got;
        if (got < wanted) break;
      }
      return done;
    }

   private:
    size_t ReadOnce(uint64_t offset, size_t count, char* out) const {
      Outcome outcome(path_);
      const int64_t got =
          TFC_PLUGIN(owner_.tables_.reader, read)(&file_, offset, count, out, &outcome);
      if (outcome.code != TF_OUT_OF_RANGE) outcome.Check();
      if (got < 0 && outcome.code == TF_OUT_OF_RANGE) return 0;
      if (static_cast<uint64_t>(got) > count) {
        Fail(Code::kInternal, path_, ": its plugin claims to have read ", got, " of ", count,
             " bytes");
      }
      return static_cast<size_t>(got);
    }

    PluginFileSystem& owner_;
    TF_RandomAccessFile file_;
    const std::string path_;
    mutable std::atomic<int64_t> size_ = -1;  // asked for on first use
  };

  using PathFunction = void (*)(const TF_Filesystem*, const char*, TF_Status*);
  using TransferFunction = void (*)(const TF_Filesystem*, const char*, const char*, TF_Status*);
  using ListFunction = int (*)(const TF_Filesystem*, const char*, char***, TF_Status*);

  std::string Translate(const std::string& uri) const {
    if (!ops_.translate_name) return CleanPathOf(uri);
    char* translated = ops_.translate_name(&self_, uri.c_str());
    if (!translated) Fail(Code::kInternal, uri, ": its plugin's translate_name returned null");
    std::string name = translated;
    free_(translated);
    return name;
  }

  int64_t SizeOf(const std::string& path) const {
    Outcome outcome(path);
    TF_FileStatistics stats = {};
    if (ops_.get_file_size) {
      stats.length = ops_.get_file_size(&self_, Translate(path).c_str(), &outcome);
    } else {
      TFC_PLUGIN(ops_, stat)(&self_, Translate(path).c_str(), &stats, &outcome);
    }
    outcome.Check();
    return std::max<int64_t>(stats.length, 0);
  }

  void Call(PathFunction function, const char* name, const std::string& path) const {
    Outcome outcome(path);
    outcome.Need(function, name)(&self_, Translate(path).c_str(), &outcome);
    outcome.Check();
  }

  // Returns false if that is left to the default, which must not get two spellings of one file.
  bool Transfer(TransferFunction function, const std::string& from, const std::string& to) {
    const std::string source = Translate(from);
    const std::string target = Translate(to);
    if (!function) return source == target && Exists(from);
    Outcome outcome(from);
    function(&self_, source.c_str(), target.c_str(), &outcome);
    outcome.Check();
    return true;
  }

  std::vector<std::string> TakeNames(ListFunction function, const std::string& argument,
                                     Outcome& outcome) const {
    char** entries = nullptr;
    const int count = function(&self_, argument.c_str(), &entries, &outcome);
    outcome.Check();
    std::vector<std::string> names;
    if (!entries || count < 0) return names;
    for (int i = 0; i < count; ++i) {
      if (!entries[i]) continue;
      names.emplace_back(entries[i]);
      free_(entries[i]);
    }
    free_(static_cast<void*>(entries));
    return names;
  }

  const Tables tables_;
  const TF_FilesystemOps& ops_ = tables_.system;
  void (*const free_)(void*);
  const size_t max_read_;
  TF_Filesystem self_ = {};
};

// What TF_InitPlugin hands over.
struct PluginInfo : TF_FilesystemPluginInfo {
  PluginInfo() : TF_FilesystemPluginInfo{} {}
  PluginInfo(const PluginInfo&) = delete;
  PluginInfo& operator=(const PluginInfo&) = delete;
  ~PluginInfo() {
    if (!plugin_memory_free || !ops) return;
    for (const TF_FilesystemPluginOps& entry : std::span(ops, num_schemes)) {
      for (void* owned : std::initializer_list<void*>{
               entry.scheme, entry.filesystem_ops, entry.random_access_file_ops,
               entry.writable_file_ops, entry.read_only_memory_region_ops}) {
        if (owned) plugin_memory_free(owned);
      }
    }
    plugin_memory_free(ops);
  }
};

}  // namespace

void StartFilesystemPlugin(void* entry) {
  PluginInfo info;
  reinterpret_cast<decltype(&TF_InitPlugin)>(entry)(&info);
  if (!info.plugin_memory_allocate || !info.plugin_memory_free) {
    Fail(Code::kFailedPrecondition,
         "it does not set plugin_memory_allocate and plugin_memory_free");
  }
  if (info.num_schemes > 0 && !info.ops) {
    Fail(Code::kFailedPrecondition, "it counts ", info.num_schemes, " schemes and describes none");
  }
  for (const TF_FilesystemPluginOps& ops : std::span(info.ops, info.num_schemes)) {
    if (!ops.scheme) Fail(Code::kFailedPrecondition, "one of its schemes is null");
    const std::string scheme = ops.scheme;
    Claim("filesystem", scheme);
    fs::RequireFreeScheme(scheme);
    if (fs::SchemeOf(scheme + "://") != scheme) {
      Fail(Code::kFailedPrecondition, "'", scheme, "' cannot be the scheme of a URI");
    }
    if (IsGcs(ops)) DefineGcsSettings();
    Stage("filesystem", scheme,
          [scheme, file_system = MakeRef<PluginFileSystem>(ops, info.plugin_memory_free)] {
            fs::RegisterFileSystem(scheme, file_system);
          });
  }
}

}  // namespace tfcore::capi

void TF_RegisterFilesystemPlugin(const char* plugin_filename, TF_Status* status) {
  tfcore::capi::Guard(status, [&] {
    const std::string path(tfcore::capi::Text(plugin_filename));
    TFC_REQUIRE(!path.empty(), "the name of the plugin's file is empty");
    if (tfcore::LoadPlugin(path, {.required = "TF_InitPlugin"}).is_repeat) {
      tfcore::Fail(tfcore::Code::kAlreadyExists, path, " has been registered already");
    }
  });
}
