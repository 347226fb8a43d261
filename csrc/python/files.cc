// Files for tfcore.io.gfile, and filesystems written in Python. Paths cross as bytes.
#include "fs/files.h"

#include "base/error.h"
#include "base/mutex.h"
#include "formats/crc32c.h"
#include "formats/saved_model.h"
#include "fs/drafts.h"
#include "python/callbacks.h"

namespace tfcore::python {
namespace {

// A filesystem of tfcore/io/_backend.py, and its files.

class PythonReadableFile final : public fs::ReadableFile {
 public:
  explicit PythonReadableFile(Owned file)
      : size_(IntOf(Owned(PyObject_GetAttrString(file.get(), "size")).get())),
        file_(std::move(file)) {}

  uint64_t size() const override { return static_cast<uint64_t>(size_); }

  size_t Read(uint64_t offset, size_t count, char* out) const override {
    WithGil([&] {
      const Owned data = CallMethod(file_.get(), "read", "(Kn)", offset, count);
      count = BytesOf(data.get()).copy(out, count);
    });
    return count;
  }

 private:
  const int64_t size_;
  const Held file_;
};

class PythonWritableFile final : public fs::WritableFile {
 public:
  explicit PythonWritableFile(Owned file) : file_(std::move(file)) {}

  void Append(std::string_view data) override {
    WithGil([&] { CallMethod(file_.get(), "append", "(O)", NewBytes(data).get()); });
  }
  uint64_t Tell() override {
    int64_t position = 0;
    WithGil([&] { position = IntOf(CallMethod(file_.get(), "tell", "()").get()); });
    return static_cast<uint64_t>(position);
  }
  // Nothing of the file appears until it is closed.
  void Flush() override {}
  void Sync() override {}
  void Close() override {
    WithGil([&] { CallMethod(file_.get(), "close", "()"); });
  }

 private:
  const Held file_;
};

class PythonFileSystem final : public fs::FileSystem {
 public:
  explicit PythonFileSystem(Owned backend) : backend_(std::move(backend)) {}

  Ref<fs::ReadableFile> OpenForReading(const std::string& path) override {
    Ref<fs::ReadableFile> file;
    WithGil([&] { file = MakeRef<PythonReadableFile>(Call("open_reader", path)); });
    return file;
  }

  Ref<fs::WritableFile> OpenForWriting(const std::string& path, bool append) override {
    Ref<fs::WritableFile> file;
    WithGil([&] {
      file = MakeRef<PythonWritableFile>(Call(append ? "open_appender" : "open_writer", path));
    });
    return file;
  }

  std::optional<fs::FileInfo> Stat(const std::string& path) override {
    std::optional<fs::FileInfo> info;
    WithGil([&] {
      const Owned status = Call("stat", path);
      if (status.get() == Py_None) return;
      const Items fields(status.get());
      info = {static_cast<uint64_t>(IntOf(fields.begin()[0])), IntOf(fields.begin()[1]) != 0,
              IntOf(fields.begin()[2])};
    });
    return info;
  }

  std::vector<std::string> List(const std::string& path) override {
    std::vector<std::string> names;
    WithGil([&] {
      for (PyObject* name : Items(Call("list_directory", path).get())) {
        names.emplace_back(BytesOf(Owned(PyUnicode_EncodeFSDefault(name)).get()));
      }
    });
    return names;
  }

  void MakeDirectory(const std::string& path) override { Do("make_directory", path); }
  void RemoveFile(const std::string& path) override { Do("remove_file", path); }
  void RemoveDirectory(const std::string& path) override { Do("remove_directory", path); }

  void Copy(const std::string& from, const std::string& to) override {
    if (!Transfer("copy", from, to)) FileSystem::Copy(from, to);
  }
  void Rename(const std::string& from, const std::string& to) override {
    if (!Transfer("rename", from, to)) FileSystem::Rename(from, to);
  }

 private:
  static Owned Text(const std::string& path) {
    return Owned(PyUnicode_DecodeFSDefault(path.c_str()));
  }
  Owned Call(const char* method, const std::string& path) const {
    return CallMethod(backend_.get(), method, "(O)", Text(path).get());
  }
  void Do(const char* method, const std::string& path) const {
    WithGil([&] { Call(method, path); });
  }
  bool Transfer(const char* method, const std::string& from, const std::string& to) const {
    bool is_done = false;
    WithGil([&] {
      const Owned done =
          CallMethod(backend_.get(), method, "(OO)", Text(from).get(), Text(to).get());
      is_done = done.get() == Py_True;
    });
    return is_done;
  }

  const Held backend_;
};

Ref<fs::FileSystem> FindInPython(const std::string& scheme) {
  Ref<fs::FileSystem> found;
  WithGil([&] {
    const Owned module(PyImport_ImportModule("tfcore.io._backend"));
    found = MakeRef<PythonFileSystem>(CallMethod(module.get(), "find", "(s)", scheme.c_str()));
  });
  return found;
}

// The functions of `tfcore._core`. An open file is a capsule.

// Python threads may share one.
struct Writer final : RefCounted {
  explicit Writer(Ref<fs::WritableFile> opened) : file(std::move(opened)) {}
  Mutex mutex;
  const Ref<fs::WritableFile> file;
};

template <typename T>
constexpr const char* kCapsuleName = "tfcore.Reader";
template <>
constexpr const char* kCapsuleName<Writer> = "tfcore.Writer";
template <>
constexpr const char* kCapsuleName<fs::DirectoryLock> = "tfcore.DirectoryLock";

template <typename T>
Owned ToPython(Ref<T> file) {
  Owned capsule(PyCapsule_New(file.get(), kCapsuleName<T>, [](PyObject* dying) {
    static_cast<T*>(PyCapsule_GetPointer(dying, kCapsuleName<T>))->Release();
  }));
  file.Leak();
  return capsule;
}
Owned ToPython(bool value) { return Owned(PyBool_FromLong(value)); }
Owned ToPython(uint64_t value) { return Owned(PyLong_FromUnsignedLongLong(value)); }
Owned ToPython(const std::string& bytes) { return NewBytes(bytes); }
Owned ToPython(const std::vector<std::string>& names) {
  Owned list(PyList_New(0));
  for (const std::string& name : names) {
    AppendItem(list.get(), NewBytes(name).get());
  }
  return list;
}
Owned ToPython(const std::optional<fs::FileInfo>& info) {
  if (!info) return Owned::Share(Py_None);
  return Owned(
      Py_BuildValue("(KNL)", info->size, PyBool_FromLong(info->is_directory), info->mtime_nsec));
}

struct Argument {
  operator std::string() const { return std::string(BytesOf(object)); }
  operator std::string_view() const { return BytesOf(object); }
  operator int64_t() const { return IntOf(object); }
  template <typename T>
  operator T*() const {
    void* pointer = PyCapsule_GetPointer(object, kCapsuleName<T>);
    if (!pointer) throw PythonError();
    return static_cast<T*>(pointer);
  }
  PyObject* object;
};

template <typename Result, typename... Parameters>
Owned CallWithoutGil(Result (*function)(Parameters...), PyObject* const* arguments,
                     Py_ssize_t count) {
  if (count != sizeof...(Parameters)) Raise(PyExc_TypeError, "wrong number of arguments");
  const auto call = [&](const std::remove_cvref_t<Parameters>&... values) {
    const WithoutGil released;
    return function(values...);
  };
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    if constexpr (std::is_void_v<Result>) {
      call(Argument{arguments[kIndex]}...);
      return Owned::Share(Py_None);
    } else {
      return ToPython(call(Argument{arguments[kIndex]}...));
    }
  }(std::index_sequence_for<Parameters...>());
}

template <auto kFunction>
PyMethodDef Def(const char* name) {
  const auto entry = +[](PyObject*, PyObject* const* arguments, Py_ssize_t count) {
    return Guarded([&] { return CallWithoutGil(kFunction, arguments, count); });
  };
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(entry)), METH_FASTCALL,
          nullptr};
}

void RemoveTree(const std::string& path) { fs::RemoveTree(path); }

uint64_t Checksum(std::string_view data) { return MaskCrc(Crc32c(data)); }

uint64_t SizeOf(fs::ReadableFile* file) { return file->size(); }

std::string Read(fs::ReadableFile* file, int64_t offset, int64_t count) {
  TFC_REQUIRE(offset >= 0 && count >= 0, "a read cannot have a negative offset or length");
  std::string data(static_cast<size_t>(count), '\0');
  data.resize(file->Read(static_cast<uint64_t>(offset), data.size(), data.data()));
  return data;
}

Ref<Writer> OpenWriter(const std::string& path, int64_t append) {
  return MakeRef<Writer>(append != 0 ? fs::OpenForAppending(path) : fs::OpenForWriting(path));
}

void Append(Writer* writer, std::string_view data) {
  const Lock lock(writer->mutex);
  writer->file->Append(data);
}

Ref<fs::DirectoryLock> LockDirectory(const std::string& path) {
  return MakeRef<fs::DirectoryLock>(path);
}

void UnlockDirectory(fs::DirectoryLock* lock) { lock->Unlock(); }

template <auto kMethod>
auto Locked(Writer* writer) {
  const Lock lock(writer->mutex);
  return (writer->file.get()->*kMethod)();
}

}  // namespace

void BindFiles(PyObject* module) {
  static PyMethodDef functions[] = {
      Def<Checksum>("masked_crc32c"),
      Def<fs::Stat>("file_stat"),
      Def<fs::Exists>("file_exists"),
      Def<fs::ListDirectory>("file_list"),
      Def<fs::MatchPaths>("file_match"),
      Def<fs::MakeDirectory>("file_make_directory"),
      Def<fs::MakeDirectories>("file_make_directories"),
      Def<fs::RemoveFile>("file_remove"),
      Def<RemoveTree>("file_remove_tree"),
      Def<fs::Copy>("file_copy"),
      Def<fs::Rename>("file_rename"),
      Def<fs::Schemes>("file_schemes"),
      Def<fs::ReadFile>("file_read_all"),
      Def<fs::WriteFile>("file_write_all"),
      Def<fs::ReplaceFile>("file_replace"),
      Def<fs::ReplaceWithCopy>("file_replace_with_copy"),
      Def<fs::NewDraftPath>("file_new_draft_path"),
      Def<fs::RemoveAbandonedDrafts>("file_remove_abandoned_drafts"),
      Def<fs::MakeSyncedDirectories>("file_make_synced_directories"),
      Def<fs::SyncDirectory>("file_sync_directory"),
      Def<LockDirectory>("file_lock_directory"),
      Def<UnlockDirectory>("file_unlock_directory"),
      Def<ModelFolder>("model_folder"),
      Def<fs::Open>("file_open_reader"),
      Def<SizeOf>("file_size"),
      Def<Read>("file_read"),
      Def<OpenWriter>("file_open_writer"),
      Def<Append>("file_append"),
      Def<&Locked<&fs::WritableFile::Tell>>("file_tell"),
      Def<&Locked<&fs::WritableFile::Flush>>("file_flush"),
      Def<&Locked<&fs::WritableFile::Close>>("file_close"),
      {},
  };
  if (PyModule_AddFunctions(module, functions) != 0) throw PythonError();
  fs::SetFileSystemFinder(FindInPython);
}

}  // namespace tfcore::python
