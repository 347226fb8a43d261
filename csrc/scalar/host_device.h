// The headers of this folder hold arithmetic that the CPU kernels share with the CUDA plugin. They
// need nothing to link with, and call nothing that a GPU lacks, such as std::max or std::array.
#pragma once

#ifdef __CUDACC__
#define TFC_HOST_DEVICE __host__ __device__
#else
#define TFC_HOST_DEVICE
#endif

namespace tfcore::scalar {

// As std::max and std::min: `x` wins unless the comparison holds.
template <typename T>
TFC_HOST_DEVICE T Larger(T x, T y) {
  return x < y ? y : x;
}

template <typename T>
TFC_HOST_DEVICE T Smaller(T x, T y) {
  return y < x ? y : x;
}

template <typename T>
TFC_HOST_DEVICE T Clamp(T x, T low, T high) {
  return Smaller(Larger(x, low), high);
}

}  // namespace tfcore::scalar
