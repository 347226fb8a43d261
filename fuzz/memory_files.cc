// A read-only filesystem in memory.
#include <map>

#include "fs/file_system.h"
#include "fuzz.h"

namespace tfcore::fuzz {
namespace {

std::map<std::string, std::string>& Files() {
  static std::map<std::string, std::string> files;
  return files;
}

class File final : public fs::ReadableFile {
 public:
  explicit File(std::string_view contents) : contents_(contents) {}
  uint64_t size() const override { return contents_.size(); }
  size_t Read(uint64_t offset, size_t count, char* out) const override {
    return offset < size() ? contents_.copy(out, count, offset) : 0;
  }

 private:
  const std::string_view contents_;
};

class MemoryFiles final : public fs::FileSystem {
 public:
  Ref<fs::ReadableFile> OpenForReading(const std::string& path) override {
    if (!Files().contains(path)) Fail(Code::kNotFound, path, " does not exist");
    return MakeRef<File>(Files()[path]);
  }
  std::optional<fs::FileInfo> Stat(const std::string& path) override {
    if (!Files().contains(path)) return std::nullopt;
    return fs::FileInfo{.size = Files()[path].size()};
  }
  std::vector<std::string> List(const std::string& /*path*/) override { return {}; }
  Ref<fs::WritableFile> OpenForWriting(const std::string& path, bool /*append*/) override {
    Refuse(path);
  }
  void MakeDirectory(const std::string& path) override { Refuse(path); }
  void RemoveFile(const std::string& path) override { Refuse(path); }
  void RemoveDirectory(const std::string& path) override { Refuse(path); }

 private:
  [[noreturn]] static void Refuse(const std::string& path) {
    Fail(Code::kPermissionDenied, path, " is read-only");
  }
};

}  // namespace

std::string PutFile(std::string_view name, std::string contents) {
  static bool is_registered = false;
  if (!std::exchange(is_registered, true)) fs::RegisterFileSystem("fuzz", MakeRef<MemoryFiles>());
  std::string path = StrCat("fuzz://files/", name);
  Files()[path] = std::move(contents);
  return path;
}

void RemoveFiles() { Files().clear(); }

}  // namespace tfcore::fuzz
