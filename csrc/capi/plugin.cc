#include "capi/plugin.h"

#include <dlfcn.h>
#ifdef __GLIBC__
#include <link.h>
#endif

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>

#include "base/error.h"
#include "base/mutex.h"

namespace tfcore {
namespace {

using Item = PluginReport::Item;

void StartKernelPlugin(void* entry) { reinterpret_cast<void (*)()>(entry)(); }

struct EntryPoint {
  const char* name;
  void (*start)(void* entry);
};

// Devices come first, since the others may refer to them.
constexpr EntryPoint kEntryPoints[] = {
    {"SE_InitPlugin", capi::StartDevicePlugin},

    {"TF_InitGraph", capi::StartOptimizerPlugin},

    {"TF_InitKernel", StartKernelPlugin},

    {"TF_InitProfiler", capi::StartProfilerPlugin},

    {"TF_InitPlugin", capi::StartFilesystemPlugin},
};

// What one library has registered so far.
struct Transaction {
  std::string plugin;
  std::vector<Item> items;
  std::vector<Ref<capi::Registration>> pending;
  std::map<std::string, bool> keys;  // each with whether a constructor registered it
  bool in_constructors = true;
  std::optional<Error> failure;
};

thread_local Transaction* transaction = nullptr;

struct Outcome {
  std::vector<Item> provides;
  std::optional<Error> failure;
};

struct Plugins {
  Mutex loading;  // guards the next two
  std::map<void*, Outcome> by_handle;
  std::vector<void*> started_entries;

  Mutex claiming;
  std::map<std::string, std::string> holders;
};

Plugins& AllPlugins() {
  static auto* plugins = new Plugins;
  return *plugins;
}

std::string KeyOf(std::string_view kind, std::string_view name) {
  return StrCat(kind, " '", name, "'");
}

// Makes dladdr and debuggers see the file that a private copy was made from. With the "/./", a
// later dlopen of that file, by TensorFlow say, is not answered with the copy.
void ShowAs([[maybe_unused]] void* library, [[maybe_unused]] const std::string& original) {
#ifdef __GLIBC__
  const size_t slash = original.rfind('/');
  link_map* map = nullptr;
  if (slash == std::string::npos || dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0)
    return;
  if (char* name = strdup(std::string(original).insert(slash, "/.").c_str())) map->l_name = name;
#endif
}

void StartEntryPoints(void* library, Transaction& staged) {
  std::vector<void*>& started = AllPlugins().started_entries;
  for (const EntryPoint& entry_point : kEntryPoints) {
    if (staged.failure) return;
    // dlsym also finds the entry points of another plugin that this one is linked against.
    void* entry = dlsym(library, entry_point.name);
    if (!entry || std::count(started.begin(), started.end(), entry) > 0) continue;
    started.push_back(entry);
    try {
      if (!entry_point.start) Fail(Code::kUnimplemented, "this kind of plugin is not supported");
      entry_point.start(entry);
    } catch (...) {
      if (!staged.failure) staged.failure = CurrentError();
    }
    if (const std::optional<Error>& failure = staged.failure) {
      staged.failure =
          Error(failure->code(), StrCat(entry_point.name, " failed: ", failure->message()));
    }
  }
}

void Commit(Transaction& staged) {
  for (const Ref<capi::Registration>& registration : staged.pending) registration->Commit();
  Lock lock(AllPlugins().claiming);
  for (const auto& entry : staged.keys) AllPlugins().holders[entry.first] = staged.plugin;
}

PluginReport LoadAlone(const std::string& path, const PluginOptions& options) {
  Transaction staged{.plugin = options.name.empty() ? path : options.name};
  struct Scope {
    ~Scope() { transaction = outer; }
    Transaction* outer;
  } const scope{std::exchange(transaction, &staged)};

  // The library stays open whatever happens: it may have left threads or exit handlers behind.
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) Fail(Code::kNotFound, dlerror());
  staged.in_constructors = false;
  const bool qualifies = options.required.empty() || dlsym(library, options.required.c_str());

  const auto [entry, is_new] = AllPlugins().by_handle.try_emplace(library);
  Outcome& outcome = entry->second;
  if (is_new) {
    if (staged.plugin != path) ShowAs(library, staged.plugin);
    StartEntryPoints(library, staged);
    transaction = nullptr;
    if (!staged.failure) Commit(staged);
    outcome = {std::move(staged.items), std::move(staged.failure)};
  }
  if (!qualifies) Fail(Code::kNotFound, staged.plugin, " does not define ", options.required);
  if (outcome.failure) throw Error(*outcome.failure);
  return {outcome.provides, !is_new};
}

}  // namespace

PluginReport LoadPlugin(const std::string& path, const PluginOptions& options) {
  TFC_REQUIRE(!path.empty(), "the path of the library is empty");
  if (transaction) return LoadAlone(path, options);  // One plugin loads another.
  Lock lock(AllPlugins().loading);
  return LoadAlone(path, options);
}

void* ShadowedFunction(const char* name) {
  static void* const program = dlopen(nullptr, RTLD_LAZY);
  static void* const ourselves = [] {
    Dl_info info{};
    dladdr(kEntryPoints, &info);
    return dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  void* global = program && ourselves ? dlsym(program, name) : nullptr;
  void* ours = global ? dlsym(ourselves, name) : nullptr;
  return ours != global ? ours : nullptr;
}

void capi::Claim(std::string_view kind, std::string_view name) {
  // A program may override a kernel, and so may a plugin its own.
  const bool is_kernel = kind == "kernel";
  if (kind == "profiler" || (is_kernel && !transaction)) return;
  const std::string key = KeyOf(kind, name);
  if (transaction && !is_kernel) {
    // A constructor may call the entry point, which then runs twice.
    const auto own = transaction->keys.find(key);
    if (own != transaction->keys.end() && (!own->second || transaction->in_constructors)) {
      Fail(Code::kAlreadyExists, "it registers the ", key, " twice");
    }
  }
  Lock lock(AllPlugins().claiming);
  if (const auto holder = AllPlugins().holders.find(key); holder != AllPlugins().holders.end()) {
    Fail(Code::kAlreadyExists, "the ", key, " is already registered by ", holder->second);
  }
}

void capi::StageRegistration(std::string_view kind, std::string_view name,
                             Ref<Registration> pending) {
  Claim(kind, name);
  if (!transaction) return pending->Commit();
  const bool is_new =
      transaction->keys.try_emplace(KeyOf(kind, name), transaction->in_constructors).second;
  if (is_new) transaction->items.push_back({std::string(kind), std::string(name)});
  if (is_new || kind == "kernel") transaction->pending.push_back(std::move(pending));
}

void capi::OrFailPlugin(FunctionRef<void()> body) {
  try {
    body();
  } catch (...) {
    if (transaction && !transaction->failure) transaction->failure = CurrentError();
    throw;
  }
}

}  // namespace tfcore
