// The one way in which our own code runs on the GPU: a function of an index, called for all indices
// in any order, by threads that never talk to each other. That is why the stand-in can run it too.
#pragma once

#include <type_traits>

#include "base/context.h"

#ifdef __CUDACC__
#define TFC_DEVICE __device__
#else
#define TFC_DEVICE
#endif

namespace tfcore::gpu {

#ifdef __CUDACC__
template <typename Body>
__global__ void RunForEach(int64_t count, const __grid_constant__ Body body) {
  const int64_t step = int64_t{gridDim.x} * blockDim.x;
  for (int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += step) body(i);
}
#endif

// Queues body(i) for each i in [0, count). The body holds copies of all that it uses.
template <typename Body>
void ForEach(Context& ctx, int64_t count, Body body) {
  if (count == 0) return;
#ifdef __CUDACC__
  constexpr int kThreads = 256;
  const auto blocks =
      static_cast<int>(scalar::Smaller<int64_t>((count - 1) / kThreads + 1, 1 << 20));
  cudaGetLastError();  // Forgets an allocation that failed, or an event that was not ready.
  RunForEach<<<blocks, kThreads, 0, ctx.stream().handle>>>(count, body);
  Check(cudaGetLastError(), "launching a kernel");
#else
  static_assert(std::is_trivially_copyable_v<Body> && sizeof(Body) <= 4000);
  const auto call = [](const void* self, int64_t i) { (*static_cast<const Body*>(self))(i); };
  Check(standInLaunch(ctx.stream().handle, count, call, &body, sizeof body), "launching a kernel");
#endif
}

TFC_DEVICE inline void AddAtomically(float* sum, float term) {
#ifdef __CUDACC__
  atomicAdd(sum, term);
#else
  *sum += term;
#endif
}

// A tensor of int32 or int64. Branching costs less than compiling each kernel for both.
struct Indices {
  explicit Indices(const Tensor& tensor) : data(tensor.memory), is_wide(tensor.type == TF_INT64) {}

  TFC_DEVICE int64_t operator[](int64_t i) const {
    return is_wide ? static_cast<const int64_t*>(data)[i] : static_cast<const int32_t*>(data)[i];
  }

  const void* data;
  bool is_wide;
};

// Calls a function template of a Word, which is an integer with the size of an element.
#define TFC_BY_SIZE(item_size, function, ...)           \
  ((item_size) == 4   ? function<uint32_t>(__VA_ARGS__) \
   : (item_size) == 8 ? function<uint64_t>(__VA_ARGS__) \
   : (item_size) == 2 ? function<uint16_t>(__VA_ARGS__) \
                      : function<uint8_t>(__VA_ARGS__))

}  // namespace tfcore::gpu
