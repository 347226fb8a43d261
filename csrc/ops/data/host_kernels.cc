#include "core/host_function.h"
#include "core/kernel.h"

namespace tfcore {
namespace {

void CallHost(KernelContext& ctx) {
  std::vector<Tensor> inputs;
  for (int i = 0; i < ctx.num_inputs(); ++i) inputs.push_back(ctx.input(i));
  const std::vector<Tensor> results = CallHostFunction(ctx.attrs().GetString("token"), inputs);
  TFC_REQUIRE(std::ssize(results) == ctx.num_outputs(), "the Python function returned ",
              results.size(), " values, and Tout lists ", ctx.num_outputs());
  for (int i = 0; i < ctx.num_outputs(); ++i) {
    TFC_REQUIRE(results[i].dtype() == ctx.output_type(i), "value ", i,
                " that the Python function returned is ", results[i].dtype(), ", and Tout says ",
                ctx.output_type(i));
    ctx.set_output(i, results[i].ToHost());
  }
}

}  // namespace

TFC_KERNELS(data, host) {
  TFC_KERNEL(PyFunc, CallHost);
  TFC_KERNEL(PyFuncStateless, CallHost);
  TFC_KERNEL(EagerPyFunc, CallHost);
}

}  // namespace tfcore
