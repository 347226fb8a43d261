// One run of a plugin's kernel.
#pragma once

#include "base/mutex.h"
#include "capi/internal.h"
#include "core/kernel.h"
#include "core/variable.h"
#include "tensorflow/c/kernels_experimental.h"

struct TF_OpKernelContext {
  // A variable that the kernel has locked, or may be writing to.
  struct VariableUse {
    tfcore::Ref<tfcore::Variable> variable;
    bool is_locked = false;
    tfcore::Tensor value;  // what the kernel was given, in its own device's memory
  };

  // The kernel has finished once Compute has returned and each BeginWork has had its EndWork.
  void BeginWork();
  void EndWork();
  void WaitForWork();

  tfcore::KernelContext& context;
  TF_Status status;
  std::vector<VariableUse> variables;
  std::vector<TF_VariableInputLockHolder*> lock_holders;
  tfcore::Mutex mutex;  // guards `status` and `work`
  tfcore::Condition work_ended;
  int work = 0;
};

namespace tfcore::capi {

// These throw kOutOfRange if there is no such argument.
const Tensor& InputOf(TF_OpKernelContext* ctx, int index);
const ArgDef& InputArgOf(TF_OpKernelContext* ctx, int index);
const ArgDef& OutputArgOf(TF_OpKernelContext* ctx, int index);

// The input as a plugin gets it: aligned, and the variable's value if it is a reference.
Tensor InputValueOf(TF_OpKernelContext* ctx, int index);
Tensor ReadVariable(TF_OpKernelContext* ctx, Variable& variable);
// Null on the host.
Device* DeviceOf(TF_OpKernelContext* ctx);
// Our slices are views, whereas plugins count on TensorFlow's alignment.
bool IsAlignedForPlugin(const Tensor& tensor);

// Publishes the kernel's writes, and drops the locks that it has forgotten.
void FinishVariables(TF_OpKernelContext& ctx);

}  // namespace tfcore::capi
