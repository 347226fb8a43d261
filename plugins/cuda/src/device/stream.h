// A device's stream, with what the libraries keep for it.
#pragma once

#include <cuda_runtime_api.h>

#include <map>
#include <mutex>

#include "base/failure.h"

struct SP_Stream_st {
  struct Algorithm {
    int number;
    size_t workspace_bytes;
  };

  int card;  // CUDA's number for the device
  cudaStream_t handle = nullptr;

  std::mutex mutex;  // guards the rest: a library's handle serves one thread at a time
  void* cublas = nullptr;
  void* cudnn = nullptr;
  std::map<tfcore::gpu::Dims, Algorithm> convolutions;
};

namespace tfcore::gpu {

using Stream = SP_Stream_st;

// Throws, unless the call of that name has succeeded.
void Check(cudaError_t result, const char* call);
// Makes it the calling thread's current device.
void UseCard(int card);

}  // namespace tfcore::gpu
