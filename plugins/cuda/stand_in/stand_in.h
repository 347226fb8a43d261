// A stand-in for NVIDIA's libraries, on which the tests run the plugin without a GPU. It is strict
// where a mistake could otherwise pass on the host:
//
// - Device memory faults unless queued work is running, and starts out as NaNs.
// - Work runs only once something waits for it, and a kernel's threads run backwards.
// - A call must be given the right kind of memory, and a stream of the current device.
//
// STAND_IN_CARDS (2), STAND_IN_ARCHITECTURE (80) and STAND_IN_DRIVER (13000) describe the machine.
#pragma once

#include <functional>

#include "cuda_runtime_api.h"

// Of cuBLAS and of cuDNN.
struct StandInHandle {
  cudaStream_t stream = nullptr;
};

namespace stand_in {

// Whether the bytes lie within one allocation on the current device.
bool IsOnDevice(const void* memory, size_t bytes);
// Returns false unless the stream is one of the current device.
bool Enqueue(cudaStream_t stream, std::function<void()> work);

}  // namespace stand_in
