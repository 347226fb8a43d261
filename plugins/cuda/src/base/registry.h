// Registering kernels. One is a function of a Context or, if its op has attributes, a class that is
// made from Attrs and called likewise. It checks and allocates at once, and queues the rest.
#pragma once

#include "base/context.h"

namespace tfcore::gpu {

inline constexpr const char* kDeviceType = "GPU";

using Types = std::vector<TF_DataType>;

// As in TensorFlow, int32 tensors are mostly shapes, so their arithmetic stays on the host.
inline const Types kFloat = {TF_FLOAT};
inline const Types kNumbers = {TF_FLOAT, TF_INT64};
inline const Types kIndices = {TF_INT32, TF_INT64};
// For kernels that only move elements.
inline const Types kMovable = {TF_FLOAT, TF_DOUBLE, TF_HALF, TF_BFLOAT16,
                               TF_INT64, TF_UINT8,  TF_BOOL};

struct Constraint {
  const char* attr;
  Types types;
};

using Constraints = std::initializer_list<Constraint>;
using HostArguments = std::initializer_list<const char*>;

struct Callbacks {
  void* (*create)(TF_OpKernelConstruction*);
  void (*compute)(void*, TF_OpKernelContext*);
  void (*destroy)(void*);
};

// Registers a kernel for each combination of the types.
void Register(const char* op, Constraints constraints, HostArguments host, Callbacks callbacks);

// These two report what their callback throws.
void* CreateKernel(TF_OpKernelConstruction* construction, void* (*create)(Attrs));
void RunKernel(TF_OpKernelContext* context, void* kernel, void (*run)(void*, Context&));

template <void (*kCompute)(Context&)>
void Register(const char* op, Constraints constraints, HostArguments host = {}) {
  const auto compute = [](void*, TF_OpKernelContext* context) {
    RunKernel(context, nullptr, [](void*, Context& ctx) { kCompute(ctx); });
  };
  Register(op, constraints, host, {nullptr, compute, nullptr});
}

template <typename Kernel>
void Register(const char* op, Constraints constraints, HostArguments host = {}) {
  const auto create = [](TF_OpKernelConstruction* construction) {
    return CreateKernel(construction, [](Attrs attrs) -> void* { return new Kernel(attrs); });
  };
  const auto compute = [](void* kernel, TF_OpKernelContext* context) {
    RunKernel(context, kernel,
              [](void* self, Context& ctx) { (*static_cast<Kernel*>(self))(ctx); });
  };
  const auto destroy = [](void* kernel) { delete static_cast<Kernel*>(kernel); };
  Register(op, constraints, host, {create, compute, destroy});
}

void RegisterElementwiseKernels();
void RegisterSelectionKernels();
void RegisterReductionKernels();
void RegisterSoftmaxKernels();
void RegisterChannelKernels();
void RegisterProductKernels();
void RegisterConvolutionKernels();
void RegisterPoolingKernels();
void RegisterLayoutKernels();
void RegisterSliceKernels();
void RegisterIndexKernels();
void RegisterUpdateKernels();
void RegisterRandomKernels();
void RegisterCollectiveKernels();

}  // namespace tfcore::gpu
