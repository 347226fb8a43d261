// What the kernels of one run share, beyond their inputs. Few files include this, so it may grow.
#pragma once

#include "core/attr.h"
#include "core/resources.h"

namespace tfcore {

class Cancellation;
class Device;
class RunEnvironment;
struct KernelPlacement;

// A library function that is ready to run. It may outlive the run that made it, and many threads
// may call it at once.
class FunctionInstance : public RefCounted {
 public:
  // Checks the number and dtypes of the arguments, but not their shapes. The call is part of the
  // step of `outer`, and is cancelled with it; with none, it is a step of its own.
  virtual std::vector<Tensor> Run(std::vector<Tensor> arguments, RunEnvironment* outer) = 0;
  std::vector<Tensor> Run(std::vector<Tensor> arguments) {
    return Run(std::move(arguments), nullptr);
  }
};

// The functions that a node's attributes may name. Take a Ref to use it after the run.
class FunctionSource : public RefCounted {
 public:
  // `captures` are bound to the last parameters for good. Throws kNotFound if there is no such
  // function, or if it needs ops that we lack. Nothing is cached: keep the result.
  virtual Ref<FunctionInstance> Instantiate(const FunctionName& function,
                                            std::vector<Tensor> captures) = 0;
  // For plugins' kernels: a serialized FunctionDefLibrary, and the ConfigProto that is in force.
  virtual std::string EncodeLibrary() const = 0;
  virtual std::string config_proto() const = 0;
};

class RunEnvironment {
 public:
  RunEnvironment() = default;
  // Starts as a copy of `outer`, if there is one, and shares its step.
  explicit RunEnvironment(RunEnvironment* outer);
  RunEnvironment(const RunEnvironment&) = delete;
  RunEnvironment& operator=(const RunEnvironment&) = delete;

  // Unique in the process, unless JoinStep says otherwise.
  int64_t step_id();
  // Resources that are dropped when the step ends.
  ResourceManager& step_resources();
  // Makes this run part of a longer step, which the caller keeps.
  void JoinStep(int64_t id, Ref<ResourceManager> resources);

  // As FunctionSource::Instantiate; also throws kNotFound if the run has no functions at all.
  Ref<FunctionInstance> Instantiate(const FunctionName& function,
                                    std::vector<Tensor> captures = {}) const;
  // Throws kCancelled or kDeadlineExceeded if the run should stop. Long kernels call it.
  void CheckAlive() const;

  // Of the running kernel; both are null on the host.
  Device* device() const;
  void* stream() const;

  FunctionSource* functions = nullptr;
  const Cancellation* cancellation = nullptr;
  double deadline = 0;  // by platform::MonotonicSeconds; 0 for none
  // Set only while a kernel runs on a device.
  const KernelPlacement* placement = nullptr;

 private:
  RunEnvironment* step_owner_ = nullptr;  // null if that is this one
  int64_t step_id_ = 0;
  Ref<ResourceManager> step_resources_;
};

}  // namespace tfcore
