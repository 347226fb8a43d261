#include "nvidia/libraries.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>

namespace tfcore::gpu {
namespace {

using Folders = std::vector<std::string>;

Folders FoldersIn(const char* variable) {
  Folders folders;
  const char* value = std::getenv(variable);
  const std::string list = value ? value : "";
  for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = list.find(':', start);
    if (start < list.size() && start != end) folders.push_back(list.substr(start, end - start));
  }
  return folders;
}

template <typename Function>
Function* OfProgram(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

// sys.path, if this is a Python process, less its first entry: the script's folder may hold
// anything. The functions are all of Python's stable ABI.
Folders PythonPath() {
  const auto is_running = OfProgram<int()>("Py_IsInitialized");
  const auto lock = OfProgram<int()>("PyGILState_Ensure");
  const auto unlock = OfProgram<void(int)>("PyGILState_Release");
  const auto attribute = OfProgram<void*(const char*)>("PySys_GetObject");
  const auto length = OfProgram<ssize_t(void*)>("PyList_Size");
  const auto item = OfProgram<void*(void*, ssize_t)>("PyList_GetItem");
  const auto text = OfProgram<const char*(void*, ssize_t*)>("PyUnicode_AsUTF8AndSize");
  const auto forget_error = OfProgram<void()>("PyErr_Clear");
  Folders folders;
  if (!is_running || !lock || !unlock || !attribute || !length || !item || !text || !forget_error ||
      !is_running())
    return folders;
  const int state = lock();
  if (void* path = attribute("path")) {
    for (ssize_t i = 1; i < length(path); ++i) {
      const char* entry = text(item(path, i), nullptr);
      if (entry && entry[0] == '/') folders.emplace_back(entry);
    }
  }
  forget_error();
  unlock(state);
  return folders;
}

// Where pip may have put packages: above the plugin's own folder, or wherever Python looks. The
// first call comes while the plugin starts, so no kernel ever waits for Python's lock.
const Folders& PackageFolders() {
  static const Folders* const folders = [] {
    auto* found = new Folders;
    if (Dl_info info{}; dladdr(&kCublas, &info) != 0 && info.dli_fname) {
      const std::string file = info.dli_fname;
      found->push_back(file.substr(0, file.rfind('/') + 1) + "..");
    }
    for (const std::string& folder : PythonPath()) found->push_back(folder);
    return found;
  }();
  return *folders;
}

// A path, or else the bare name for the system's loader to look up.
std::string Locate(const Library& library) {
  Folders folders = FoldersIn("LD_LIBRARY_PATH");
  for (const std::string& packages : PackageFolders())
    folders.push_back(Join({packages, "/nvidia/", library.folder, "/lib"}));
  const Folders named = FoldersIn("CUDA_HOME");
  folders.push_back((named.empty() ? "/usr/local/cuda" : named[0]) + "/lib64");
  for (const std::string& folder : folders) {
    std::string path = Join({folder, "/", library.file});
    if (access(path.c_str(), F_OK) == 0) return path;
  }
  return library.file;
}

// A copy that the process has already, as PyTorch's, comes first: two would clash. None is closed.
void* Open(const Library& library, std::string& cause) {
  const std::string path = Locate(library);
  void* handle = dlopen(library.file, RTLD_LAZY | RTLD_NOLOAD);
  if (!handle) handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle) return handle;
  const std::string said = dlerror();
  cause = said.starts_with(Join({library.file, ": cannot open"}))
              ? Join({library.name, " is missing (", library.file, " was not found)"})
              : Join({library.name, " cannot be loaded (", said, ")"});
  return nullptr;
}

}  // namespace

int Library::Int(int64_t size) const {
  if (size <= INT32_MAX) return static_cast<int>(size);
  Fail(TF_UNIMPLEMENTED, {"the size ", size, " is too large for ", name, "; split the operands"});
}

std::string WhyNotFound(const Library& library) {
  return Locate(library) == library.file ? WhyNotOpen(library) : "";
}

std::string WhyNotOpen(const Library& library) {
  std::string cause;
  Open(library, cause);
  return cause;
}

std::string HowToInstall(const Library& library) {
  return Join({"Run `pip install '", library.requirement, "'`."});
}

void* FindFunction(const Library& library, const char* name) {
  std::string cause;
  void* handle = Open(library, cause);
  if (void* function = handle ? dlsym(handle, name) : nullptr) return function;
  if (handle) cause = Join({library.file, " has no function ", name});
  Fail(TF_FAILED_PRECONDITION, {cause, ". ", HowToInstall(library)});
}

}  // namespace tfcore::gpu
