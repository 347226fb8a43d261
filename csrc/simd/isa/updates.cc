#include "simd/updates.h"

#include "scalar/updates.h"

namespace tfcore::simd::TFCORE_ISA {
namespace {

template <typename T>
struct Step {
  T* variable(int index) const { return run.variables[index]; }
  const T* gradient() const { return run.gradient; }
  T scalar(size_t index) const { return run.scalars[index]; }
  size_t num_scalars() const { return run.num_scalars; }
  bool flag() const { return run.flag; }

  const UpdateRun& run;
  int64_t count;
};

template <typename Optimizer>
void Run(const UpdateRun& run) {
  Optimizer::Run(Step<float>{run, run.count});
}

}  // namespace

constinit const UpdateKernels kUpdateKernels = {.adam = Run<scalar::Adam<false>>,
                                                .amsgrad = Run<scalar::Adam<true>>,
                                                .root_scaled = Run<scalar::RootScaled>};

}  // namespace tfcore::simd::TFCORE_ISA
