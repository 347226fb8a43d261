#include "core/host_function.h"

namespace tfcore {
namespace {

std::atomic<HostCaller> host_caller{nullptr};

}  // namespace

void SetHostCaller(HostCaller caller) { host_caller.store(caller); }

std::vector<Tensor> CallHostFunction(const std::string& token, std::span<const Tensor> inputs) {
  const HostCaller caller = host_caller.load();
  if (caller) return caller(token, inputs);
  Fail(Code::kUnimplemented, "the node calls a Python function, and this is not a Python program");
}

}  // namespace tfcore
