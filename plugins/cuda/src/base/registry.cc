#include "base/registry.h"

namespace tfcore::gpu {

// The runtime turns the whole plugin down if a registration fails.
void Register(const char* op, Constraints constraints, HostArguments host, Callbacks callbacks) {
  size_t combinations = 1;
  for (const Constraint& constraint : constraints) combinations *= constraint.types.size();
  const Status status;
  for (size_t combination = 0; combination < combinations; ++combination) {
    TF_KernelBuilder* builder = TF_NewKernelBuilder(op, kDeviceType, callbacks.create,
                                                    callbacks.compute, callbacks.destroy);
    size_t rest = combination;
    for (const auto& [attr, types] : constraints) {
      TF_KernelBuilder_TypeConstraint(builder, attr, types[rest % types.size()], status);
      rest /= types.size();
    }
    for (const char* argument : host) TF_KernelBuilder_HostMemory(builder, argument);
    TF_RegisterKernelBuilder(op, builder, status);
  }
}

void* CreateKernel(TF_OpKernelConstruction* construction, void* (*create)(Attrs)) {
  void* kernel = nullptr;
  const Status status;
  Guard(status, [&] { kernel = create(Attrs(construction)); });
  if (!status.ok()) TF_OpKernelConstruction_Failure(construction, status);
  return kernel;
}

void RunKernel(TF_OpKernelContext* context, void* kernel, void (*run)(void*, Context&)) {
  const Status status;
  Guard(status, [&] {
    Context ctx(context);
    run(kernel, ctx);
  });
  if (!status.ok()) TF_OpKernelContext_Failure(context, status);
}

}  // namespace tfcore::gpu

void TF_InitKernel() {
  using namespace tfcore::gpu;
  RegisterElementwiseKernels();
  RegisterSelectionKernels();
  RegisterReductionKernels();
  RegisterSoftmaxKernels();
  RegisterChannelKernels();
  RegisterProductKernels();
  RegisterConvolutionKernels();
  RegisterPoolingKernels();
  RegisterLayoutKernels();
  RegisterSliceKernels();
  RegisterIndexKernels();
  RegisterUpdateKernels();
  RegisterRandomKernels();
#ifdef TFC_WITH_NCCL
  RegisterCollectiveKernels();
#endif
}
