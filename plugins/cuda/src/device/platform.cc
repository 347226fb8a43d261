// The device interface on CUDA's runtime: memory, streams, events and copies. tfcore keeps freed
// blocks for reuse, and stages copies in the pinned memory that it gets from here.
#include <unistd.h>

#include "base/registry.h"
#include "device/stream.h"
#include "device/survey.h"
#include "tensorflow/c/experimental/stream_executor/stream_executor.h"

namespace tfcore::gpu {

void Check(cudaError_t result, const char* call) {
  if (result == cudaSuccess) return;
  if (getpid() != TheSurvey().process) {
    Fail(TF_FAILED_PRECONDITION,
         {"CUDA cannot be used in a process that was forked after tfcore's import: start it with "
          "'spawn', or hide the GPUs from it with tf.config.set_visible_devices"});
  }
  Fail(result == cudaErrorMemoryAllocation ? TF_RESOURCE_EXHAUSTED : TF_INTERNAL,
       {call, " failed: ", cudaGetErrorString(result)});
}

void UseCard(int card) { Check(cudaSetDevice(card), "cudaSetDevice"); }

namespace {

int CardOf(const SP_Device* device) { return TheSurvey().cards[device->ordinal].number; }

bool TryToUse(const SP_Device* device) { return cudaSetDevice(CardOf(device)) == cudaSuccess; }

// Makes one call of CUDA's on the device, and reports how it went.
#define TFC_ON_DEVICE(function, ...)         \
  Guard(status, [&] {                        \
    UseCard(CardOf(device));                 \
    Check(function(__VA_ARGS__), #function); \
  })

cudaEvent_t EventOf(SP_Event event) { return reinterpret_cast<cudaEvent_t>(event); }

void AddMemory(SP_StreamExecutor& executor) {
  executor.allocate = [](const SP_Device* device, uint64_t size, int64_t,
                         SP_DeviceMemoryBase* memory) {
    *memory = {.struct_size = SP_DEVICE_MEMORY_BASE_STRUCT_SIZE};
    void* block = nullptr;
    if (!TryToUse(device) || cudaMalloc(&block, size) != cudaSuccess) return;
    memory->opaque = block;
    memory->size = size;
  };
  executor.deallocate = [](const SP_Device* device, SP_DeviceMemoryBase* memory) {
    if (TryToUse(device)) cudaFree(memory->opaque);
  };
  executor.host_memory_allocate = [](const SP_Device* device, uint64_t size) {
    void* block = nullptr;
    const bool ok =
        TryToUse(device) && cudaHostAlloc(&block, size, cudaHostAllocPortable) == cudaSuccess;
    return ok ? block : nullptr;
  };
  executor.host_memory_deallocate = [](const SP_Device* device, void* block) {
    if (TryToUse(device)) cudaFreeHost(block);
  };
  executor.device_memory_usage = [](const SP_Device* device, int64_t* free_bytes,
                                    int64_t* total_bytes) -> TF_Bool {
    size_t unused = 0, total = 0;
    if (!TryToUse(device) || cudaMemGetInfo(&unused, &total) != cudaSuccess) return 0;
    *free_bytes = static_cast<int64_t>(unused);
    *total_bytes = static_cast<int64_t>(total);
    return 1;
  };
}

// A stream lasts as long as the process, since tfcore destroys none.
void AddStreams(SP_StreamExecutor& executor) {
  executor.create_stream = [](const SP_Device* device, SP_Stream* stream, TF_Status* status) {
    cudaStream_t handle = nullptr;
    TFC_ON_DEVICE(cudaStreamCreateWithFlags, &handle, cudaStreamNonBlocking);
    if (TF_GetCode(status) == TF_OK) *stream = new Stream{CardOf(device), handle};
  };
  executor.block_host_until_done = [](const SP_Device* device, SP_Stream stream,
                                      TF_Status* status) {
    TFC_ON_DEVICE(cudaStreamSynchronize, stream->handle);
  };
  executor.create_event = [](const SP_Device* device, SP_Event* event, TF_Status* status) {
    cudaEvent_t handle = nullptr;
    TFC_ON_DEVICE(cudaEventCreateWithFlags, &handle, cudaEventDisableTiming);
    *event = reinterpret_cast<SP_Event>(handle);
  };
  executor.destroy_event = [](const SP_Device* device, SP_Event event) {
    if (TryToUse(device)) cudaEventDestroy(EventOf(event));
  };
  executor.record_event = [](const SP_Device* device, SP_Stream stream, SP_Event event,
                             TF_Status* status) {
    TFC_ON_DEVICE(cudaEventRecord, EventOf(event), stream->handle);
  };
  executor.get_event_status = [](const SP_Device* device, SP_Event event) {
    if (!TryToUse(device)) return SE_EVENT_ERROR;
    const cudaError_t result = cudaEventQuery(EventOf(event));
    if (result == cudaErrorNotReady) return SE_EVENT_PENDING;
    return result == cudaSuccess ? SE_EVENT_COMPLETE : SE_EVENT_ERROR;
  };
}

void AddCopies(SP_StreamExecutor& executor) {
  executor.memcpy_dtoh = [](const SP_Device* device, SP_Stream stream, void* to,
                            const SP_DeviceMemoryBase* from, uint64_t size, TF_Status* status) {
    TFC_ON_DEVICE(cudaMemcpyAsync, to, from->opaque, size, cudaMemcpyDeviceToHost, stream->handle);
  };
  executor.memcpy_htod = [](const SP_Device* device, SP_Stream stream, SP_DeviceMemoryBase* to,
                            const void* from, uint64_t size, TF_Status* status) {
    TFC_ON_DEVICE(cudaMemcpyAsync, to->opaque, from, size, cudaMemcpyHostToDevice, stream->handle);
  };
  executor.memcpy_dtod = [](const SP_Device* device, SP_Stream stream, SP_DeviceMemoryBase* to,
                            const SP_DeviceMemoryBase* from, uint64_t size, TF_Status* status) {
    TFC_ON_DEVICE(cudaMemcpyAsync, to->opaque, from->opaque, size, cudaMemcpyDeviceToDevice,
                  stream->handle);
  };
}

void CountDevices(const SP_Platform*, int* count, TF_Status* status) {
  Guard(status, [&] {
    *count = static_cast<int>(TheSurvey().cards.size());
    if (*count == 0) Fail(TF_UNAVAILABLE, {TheSurvey().absence});
  });
}

void CreateDevice(const SP_Platform*, SE_CreateDeviceParams* params, TF_Status*) {
  *params->device = {.struct_size = SP_DEVICE_STRUCT_SIZE,
                     .ordinal = params->ordinal,
                     .hardware_name = TheSurvey().cards[params->ordinal].name.c_str(),
                     .device_vendor = "NVIDIA"};
}

void CreateExecutor(const SP_Platform*, SE_CreateStreamExecutorParams* params, TF_Status*) {
  SP_StreamExecutor& executor = *params->stream_executor;
  executor.struct_size = SP_STREAMEXECUTOR_STRUCT_SIZE;
  AddMemory(executor);
  AddStreams(executor);
  AddCopies(executor);
}

}  // namespace
}  // namespace tfcore::gpu

void SE_InitPlugin(SE_PlatformRegistrationParams* params, TF_Status*) {
  using namespace tfcore::gpu;
  params->struct_size = SE_PLATFORM_REGISTRATION_PARAMS_STRUCT_SIZE;
  *params->platform = {.struct_size = SP_PLATFORM_STRUCT_SIZE,
                       .name = "CUDA",
                       .type = kDeviceType,
                       .use_bfc_allocator = 1};
  *params->platform_fns = {.struct_size = SP_PLATFORM_FNS_STRUCT_SIZE,
                           .get_device_count = CountDevices,
                           .create_device = CreateDevice,
                           .create_stream_executor = CreateExecutor};
}
