// Starting a plugin library: all that it registers takes effect, or none of it does. Finding and
// vetting the files is the front end's job.
#pragma once

#include <string>
#include <vector>

#include "base/function_ref.h"
#include "base/ref.h"

namespace tfcore {

struct PluginOptions {
  // The file that the path leads to a private copy of, if it does.
  std::string name;
  // An entry point without which loading fails with kNotFound.
  std::string required;
};

struct PluginReport {
  struct Item {
    std::string kind;  // "op", "kernel", "device", "optimizer", "filesystem" or "profiler"
    std::string name;
  };
  std::vector<Item> provides;
  // The library had been started before, and nothing of it ran this time.
  bool is_repeat = false;
};

// Opens the library and calls the entry points that it has. What it registers meanwhile, from
// constructors too, takes effect only if all of that succeeds; otherwise this throws, now and
// whenever it is asked for that library again. The library is never closed.
PluginReport LoadPlugin(const std::string& path, const PluginOptions& options = {});

// Our function of that name if a plugin's call would reach another library's instead, as it would
// once TensorFlow has made its own global. Otherwise null.
void* ShadowedFunction(const char* name);

namespace capi {

// Each calls an entry point, does all that can fail, and hands the rest to Stage.
void StartDevicePlugin(void* entry);      // SE_InitPlugin
void StartOptimizerPlugin(void* entry);   // TF_InitGraph
void StartProfilerPlugin(void* entry);    // TF_InitProfiler
void StartFilesystemPlugin(void* entry);  // TF_InitPlugin

class Registration : public RefCounted {
 public:
  virtual void Commit() = 0;
};

// Throws kAlreadyExists, naming the holder, if a plugin has taken the name. Only profilers share.
void Claim(std::string_view kind, std::string_view name);
void StageRegistration(std::string_view kind, std::string_view name, Ref<Registration> pending);

// Claims the name, and runs `commit` when the plugin that this thread is loading has succeeded, or
// at once if it is loading none. `commit` must not fail.
template <typename Function>
void Stage(std::string_view kind, std::string_view name, Function commit) {
  struct Pending final : Registration {
    explicit Pending(Function commit) : function(std::move(commit)) {}
    void Commit() override { function(); }
    Function function;
  };
  StageRegistration(kind, name, MakeRef<Pending>(std::move(commit)));
}

// For registering functions that a plugin calls: a failure of `body` is thrown, and also fails the
// plugin being loaded, which may well ignore its status.
void OrFailPlugin(FunctionRef<void()> body);

}  // namespace capi
}  // namespace tfcore
