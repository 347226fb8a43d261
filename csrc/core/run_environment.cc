#include "core/run_environment.h"

#include "base/cancellation.h"
#include "base/mutex.h"
#include "base/platform/platform.h"
#include "core/device.h"

namespace tfcore {
namespace {

// Few runs ask for their step's id or resources, so both are made on demand, under this.
Mutex step_mutex;
int64_t last_step_id = 0;

}  // namespace

RunEnvironment::RunEnvironment(RunEnvironment* outer) {
  if (!outer) return;
  functions = outer->functions;
  cancellation = outer->cancellation;
  deadline = outer->deadline;
  step_owner_ = outer->step_owner_ ? outer->step_owner_ : outer;
}

int64_t RunEnvironment::step_id() {
  if (step_owner_) return step_owner_->step_id();
  Lock lock(step_mutex);
  if (step_id_ == 0) step_id_ = ++last_step_id;
  return step_id_;
}

ResourceManager& RunEnvironment::step_resources() {
  if (step_owner_) return step_owner_->step_resources();
  Lock lock(step_mutex);
  if (!step_resources_) step_resources_ = MakeRef<ResourceManager>();
  return *step_resources_;
}

void RunEnvironment::JoinStep(int64_t id, Ref<ResourceManager> resources) {
  step_owner_ = nullptr;
  step_id_ = id;
  step_resources_ = std::move(resources);
}

Ref<FunctionInstance> RunEnvironment::Instantiate(const FunctionName& function,
                                                  std::vector<Tensor> captures) const {
  if (!functions) Fail(Code::kNotFound, "there is no function named '", function.name, "'");
  return functions->Instantiate(function, std::move(captures));
}

void RunEnvironment::CheckAlive() const {
  if (cancellation) cancellation->ThrowIfCancelled();
  if (deadline != 0 && platform::MonotonicSeconds() > deadline) {
    Fail(Code::kDeadlineExceeded, "the run took longer than its time limit");
  }
}

Device* RunEnvironment::device() const { return placement ? placement->device : nullptr; }

void* RunEnvironment::stream() const { return placement ? placement->device->stream() : nullptr; }

}  // namespace tfcore
