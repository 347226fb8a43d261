/* A device plugin: two devices of type EXAMPLE, made of threads and the heap, that behave as a real
 * accelerator does. The host cannot read their memory, and their streams run behind the caller.
 * With EXAMPLE_DELAY_US set, each task waits that many microseconds first, which shows up races.
 *
 * It has float kernels for AddV2, Sub, Mul, Fill and variable updates. All else runs on the CPU. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tensorflow/c/experimental/stream_executor/stream_executor.h"
#include "tensorflow/c/kernels.h"
#include "tensorflow/c/kernels_experimental.h"

#define DEVICE_TYPE "EXAMPLE"
#define UNUSED __attribute__((unused))

enum { kDeviceCount = 2, kMemoryBytes = 256 << 20, kAlignment = 64, kMaxRank = 16 };

/* ---- Memory ---- */

static atomic_llong bytes_in_use[kDeviceCount];

/* Between a device address and the host's for the same byte. The former faults if it is used. */
static void* Translate(const void* address) {
  return (void*)((uintptr_t)address ^ ((uintptr_t)1 << 54));
}

static void* AllocateHost(UNUSED const SP_Device* device, uint64_t size) {
  void* memory = NULL;
  return posix_memalign(&memory, kAlignment, size) == 0 ? memory : NULL;
}

static void FreeHost(UNUSED const SP_Device* device, void* memory) { free(memory); }

static void Allocate(const SP_Device* device, uint64_t size, UNUSED int64_t space,
                     SP_DeviceMemoryBase* memory) {
  const int fits = size <= (uint64_t)(kMemoryBytes - bytes_in_use[device->ordinal]);
  void* block = fits ? AllocateHost(device, size) : NULL;
  if (block) bytes_in_use[device->ordinal] += (long long)size;
  *memory = (SP_DeviceMemoryBase){.struct_size = SP_DEVICE_MEMORY_BASE_STRUCT_SIZE,
                                  .opaque = block ? Translate(block) : NULL,
                                  .size = block ? size : 0};
}

static void Deallocate(const SP_Device* device, SP_DeviceMemoryBase* memory) {
  if (!memory->opaque) return;
  bytes_in_use[device->ordinal] -= (long long)memory->size;
  free(Translate(memory->opaque));
}

static TF_Bool GetAllocatorStats(UNUSED const SP_Device* device, UNUSED SP_AllocatorStats* stats) {
  return 0;
}

static TF_Bool GetMemoryUsage(const SP_Device* device, int64_t* free_bytes, int64_t* total) {
  *total = kMemoryBytes;
  *free_bytes = kMemoryBytes - bytes_in_use[device->ordinal];
  return 1;
}

/* ---- Streams: each is a thread with a queue of tasks ---- */

/* One lock and one condition serve all streams and events. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

typedef struct Task {
  struct Task* next;
  void (*run)(const void* arguments);
  _Alignas(16) char arguments[];
} Task;

struct SP_Stream_st {
  pthread_t thread;
  Task *first, *last;
  uint64_t queued, done;
  int is_closing;
};

/* A point in a stream's work. */
struct SP_Event_st {
  SP_Stream stream;
  uint64_t position;
};

static void* Serve(void* argument) {
  SP_Stream stream = argument;
  const char* setting = getenv("EXAMPLE_DELAY_US");
  const long microseconds = setting ? strtol(setting, NULL, 10) : 0;
  const struct timespec delay = {microseconds / 1000000, microseconds % 1000000 * 1000};
  pthread_mutex_lock(&mutex);
  while (stream->first || !stream->is_closing) {
    Task* task = stream->first;
    if (!task) {
      pthread_cond_wait(&changed, &mutex);
      continue;
    }
    stream->first = task->next;
    pthread_mutex_unlock(&mutex);
    if (microseconds > 0) nanosleep(&delay, NULL);
    task->run(task->arguments);
    free(task);
    pthread_mutex_lock(&mutex);
    ++stream->done;
    pthread_cond_broadcast(&changed);
  }
  pthread_mutex_unlock(&mutex);
  return NULL;
}

/* Copies the arguments, and returns before the task has run. */
static void Enqueue(SP_Stream stream, void (*run)(const void*), const void* arguments, size_t size,
                    TF_Status* status) {
  Task* task = malloc(sizeof *task + size);
  if (!task) {
    TF_SetStatus(status, TF_RESOURCE_EXHAUSTED, "there is no memory for a task");
    return;
  }
  *task = (Task){.run = run};
  memcpy(task->arguments, arguments, size);
  pthread_mutex_lock(&mutex);
  *(stream->first ? &stream->last->next : &stream->first) = task;
  stream->last = task;
  ++stream->queued;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&mutex);
}

static void RecordEvent(UNUSED const SP_Device* device, SP_Stream stream, SP_Event event,
                        UNUSED TF_Status* status) {
  pthread_mutex_lock(&mutex);
  *event = (struct SP_Event_st){stream, stream->queued};
  pthread_mutex_unlock(&mutex);
}

static SE_EventStatus GetEventStatus(UNUSED const SP_Device* device, SP_Event event) {
  pthread_mutex_lock(&mutex);
  const int is_pending = event->stream && event->stream->done < event->position;
  pthread_mutex_unlock(&mutex);
  return is_pending ? SE_EVENT_PENDING : SE_EVENT_COMPLETE;
}

static void Await(const void* argument) {
  const struct SP_Event_st* event = argument;
  pthread_mutex_lock(&mutex);
  while (event->stream && event->stream->done < event->position)
    pthread_cond_wait(&changed, &mutex);
  pthread_mutex_unlock(&mutex);
}

static void BlockForEvent(UNUSED const SP_Device* device, SP_Event event,
                          UNUSED TF_Status* status) {
  Await(event);
}

static void WaitForEvent(UNUSED const SP_Device* device, SP_Stream stream, SP_Event event,
                         TF_Status* status) {
  Enqueue(stream, Await, event, sizeof *event, status);
}

static void CreateDependency(const SP_Device* device, SP_Stream dependent, SP_Stream other,
                             TF_Status* status) {
  struct SP_Event_st event;
  RecordEvent(device, other, &event, status);
  WaitForEvent(device, dependent, &event, status);
}

static void CreateEvent(UNUSED const SP_Device* device, SP_Event* event, TF_Status* status) {
  *event = calloc(1, sizeof **event);
  if (!*event) TF_SetStatus(status, TF_RESOURCE_EXHAUSTED, "there is no memory for an event");
}

static void DestroyEvent(UNUSED const SP_Device* device, SP_Event event) { free(event); }

static void CreateStream(UNUSED const SP_Device* device, SP_Stream* stream, TF_Status* status) {
  *stream = calloc(1, sizeof **stream);
  if (*stream && pthread_create(&(*stream)->thread, NULL, Serve, *stream) == 0) return;
  free(*stream);
  TF_SetStatus(status, TF_RESOURCE_EXHAUSTED, "cannot start a thread for a stream");
}

static void DestroyStream(UNUSED const SP_Device* device, SP_Stream stream) {
  pthread_mutex_lock(&mutex);
  stream->is_closing = 1;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&mutex);
  pthread_join(stream->thread, NULL);
  free(stream);
}

/* No task of this device can fail. */
static void GetStreamStatus(UNUSED const SP_Device* device, UNUSED SP_Stream stream,
                            TF_Status* status) {
  TF_SetStatus(status, TF_OK, "");
}

/* ---- Copies ---- */

typedef struct {
  void* to;
  const void* from;
  uint64_t size;
} Copy;

static void RunCopy(const void* argument) {
  const Copy* copy = argument;
  if (copy->size > 0) memcpy(copy->to, copy->from, copy->size);
}

static void CopyToHost(UNUSED const SP_Device* device, SP_Stream stream, void* to,
                       const SP_DeviceMemoryBase* from, uint64_t size, TF_Status* status) {
  const Copy copy = {to, Translate(from->opaque), size};
  Enqueue(stream, RunCopy, &copy, sizeof copy, status);
}

static void CopyFromHost(UNUSED const SP_Device* device, SP_Stream stream, SP_DeviceMemoryBase* to,
                         const void* from, uint64_t size, TF_Status* status) {
  const Copy copy = {Translate(to->opaque), from, size};
  Enqueue(stream, RunCopy, &copy, sizeof copy, status);
}

static void CopyWithin(const SP_Device* device, SP_Stream stream, SP_DeviceMemoryBase* to,
                       const SP_DeviceMemoryBase* from, uint64_t size, TF_Status* status) {
  CopyFromHost(device, stream, to, Translate(from->opaque), size, status);
}

/* ---- The platform ---- */

static void GetDeviceCount(UNUSED const SP_Platform* platform, int* count,
                           UNUSED TF_Status* status) {
  *count = kDeviceCount;
}

static void CreateDevice(UNUSED const SP_Platform* platform, SE_CreateDeviceParams* params,
                         UNUSED TF_Status* status) {
  *params->device = (SP_Device){.struct_size = SP_DEVICE_STRUCT_SIZE,
                                .ordinal = params->ordinal,
                                .hardware_name = "Example accelerator"};
}

static void CreateStreamExecutor(UNUSED const SP_Platform* platform,
                                 SE_CreateStreamExecutorParams* params, UNUSED TF_Status* status) {
  *params->stream_executor = (SP_StreamExecutor){
      .struct_size = SP_STREAMEXECUTOR_STRUCT_SIZE,
      .allocate = Allocate,
      .deallocate = Deallocate,
      .host_memory_allocate = AllocateHost,
      .host_memory_deallocate = FreeHost,
      .get_allocator_stats = GetAllocatorStats,
      .device_memory_usage = GetMemoryUsage,
      .create_stream = CreateStream,
      .destroy_stream = DestroyStream,
      .create_stream_dependency = CreateDependency,
      .get_stream_status = GetStreamStatus,
      .create_event = CreateEvent,
      .destroy_event = DestroyEvent,
      .get_event_status = GetEventStatus,
      .record_event = RecordEvent,
      .wait_for_event = WaitForEvent,
      .memcpy_dtoh = CopyToHost,
      .memcpy_htod = CopyFromHost,
      .memcpy_dtod = CopyWithin,
      .block_host_for_event = BlockForEvent,
  };
}

void SE_InitPlugin(SE_PlatformRegistrationParams* params, UNUSED TF_Status* status) {
  params->struct_size = SE_PLATFORM_REGISTRATION_PARAMS_STRUCT_SIZE;
  *params->platform = (SP_Platform){.struct_size = SP_PLATFORM_STRUCT_SIZE,
                                    .name = DEVICE_TYPE "_PLATFORM",
                                    .type = DEVICE_TYPE,
                                    .use_bfc_allocator = 1};
  *params->platform_fns = (SP_PlatformFns){.struct_size = SP_PLATFORM_FNS_STRUCT_SIZE,
                                           .get_device_count = GetDeviceCount,
                                           .create_device = CreateDevice,
                                           .create_stream_executor = CreateStreamExecutor};
}

/* ---- Kernels: each checks its inputs and allocates at once, and computes on the stream ---- */

enum { kAdd, kSubtract, kMultiply };

typedef struct {
  int operation, rank;
  int64_t size, dims[kMaxRank], strides[2][kMaxRank]; /* a stride of 0 broadcasts */
  const float* operands[2];
  float* result;
} Binary;

static void RunBinary(const void* argument) {
  const Binary* task = argument;
  for (int64_t i = 0; i < task->size; ++i) {
    int64_t left = 0, right = 0, rest = i;
    for (int axis = task->rank - 1; axis >= 0; rest /= task->dims[axis--]) {
      left += rest % task->dims[axis] * task->strides[0][axis];
      right += rest % task->dims[axis] * task->strides[1][axis];
    }
    const float x = task->operands[0][left], y = task->operands[1][right];
    task->result[i] = task->operation == kAdd        ? x + y
                      : task->operation == kSubtract ? x - y
                                                     : x * y;
  }
}

/* Fills in all but the result. */
static void PlanBinary(Binary* task, TF_Tensor* const operands[2], TF_Status* status) {
  const int ranks[2] = {TF_NumDims(operands[0]), TF_NumDims(operands[1])};
  int64_t strides[2] = {1, 1};
  task->rank = ranks[0] > ranks[1] ? ranks[0] : ranks[1];
  task->size = 1;
  if (task->rank > kMaxRank) {
    TF_SetStatus(status, TF_UNIMPLEMENTED, "the operands have too many dimensions");
    return;
  }
  for (int axis = task->rank - 1; axis >= 0; --axis) {
    int64_t dims[2];
    for (int side = 0; side < 2; ++side) {
      const int own_axis = axis - (task->rank - ranks[side]);
      dims[side] = own_axis < 0 ? 1 : TF_Dim(operands[side], own_axis);
      task->strides[side][axis] = dims[side] == 1 ? 0 : strides[side];
      strides[side] *= dims[side];
    }
    if (dims[0] != dims[1] && dims[0] != 1 && dims[1] != 1) {
      TF_SetStatus(status, TF_INVALID_ARGUMENT, "the shapes of the operands do not broadcast");
      return;
    }
    task->dims[axis] = dims[0] == 1 ? dims[1] : dims[0];
    task->size *= task->dims[axis];
  }
  for (int side = 0; side < 2; ++side)
    task->operands[side] = Translate(TF_TensorData(operands[side]));
}

static int IsOk(const TF_Status* status) { return TF_GetCode(status) == TF_OK; }

static void Launch(TF_OpKernelContext* ctx, void (*run)(const void*), const void* task, size_t size,
                   TF_Status* status) {
  SP_Stream stream = TF_GetStream(ctx, status);
  if (IsOk(status)) Enqueue(stream, run, task, size, status);
}

/* The tensors may go before the task runs, since whatever reuses their memory is queued later. */
static void Finish(TF_OpKernelContext* ctx, TF_Status* status, TF_Tensor* const* tensors,
                   int count) {
  if (!IsOk(status)) TF_OpKernelContext_Failure(ctx, status);
  for (int i = 0; i < count; ++i) TF_DeleteTensor(tensors[i]);
  TF_DeleteStatus(status);
}

static void ComputeBinary(TF_OpKernelContext* ctx, int operation) {
  TF_Status* status = TF_NewStatus();
  TF_Tensor* tensors[3] = {NULL, NULL, NULL};
  Binary task = {.operation = operation};
  for (int i = 0; i < 2 && IsOk(status); ++i) TF_GetInput(ctx, i, &tensors[i], status);
  if (IsOk(status)) PlanBinary(&task, tensors, status);
  if (IsOk(status)) {
    tensors[2] = TF_AllocateOutput(ctx, 0, TF_FLOAT, task.dims, task.rank,
                                   task.size * sizeof(float), status);
  }
  if (IsOk(status)) {
    task.result = Translate(TF_TensorData(tensors[2]));
    Launch(ctx, RunBinary, &task, sizeof task, status);
  }
  Finish(ctx, status, tensors, 3);
}

static void Add(UNUSED void* kernel, TF_OpKernelContext* ctx) { ComputeBinary(ctx, kAdd); }
static void Subtract(UNUSED void* kernel, TF_OpKernelContext* ctx) {
  ComputeBinary(ctx, kSubtract);
}
static void Multiply(UNUSED void* kernel, TF_OpKernelContext* ctx) {
  ComputeBinary(ctx, kMultiply);
}

typedef struct {
  const float* value;
  float* result;
  int64_t size;
} Filling;

static void RunFill(const void* argument) {
  const Filling* task = argument;
  for (int64_t i = 0; i < task->size; ++i) task->result[i] = *task->value;
}

/* Its first input is declared to be in host memory, so the kernel can read it to allocate. */
static void Fill(UNUSED void* kernel, TF_OpKernelContext* ctx) {
  TF_Status* status = TF_NewStatus();
  TF_Tensor* tensors[3] = {NULL, NULL, NULL};
  for (int i = 0; i < 2 && IsOk(status); ++i) TF_GetInput(ctx, i, &tensors[i], status);
  const int64_t rank = IsOk(status) ? TF_TensorElementCount(tensors[0]) : 0;
  if (IsOk(status) && (rank > kMaxRank || TF_TensorElementCount(tensors[1]) != 1)) {
    TF_SetStatus(status, TF_INVALID_ARGUMENT, "expected a short shape and one value");
  }
  if (IsOk(status)) {
    int64_t dims[kMaxRank];
    size_t bytes = sizeof(float);
    for (int axis = 0; axis < rank; ++axis) {
      dims[axis] = ((const int32_t*)TF_TensorData(tensors[0]))[axis];
      bytes *= (size_t)dims[axis];
    }
    tensors[2] = TF_AllocateOutput(ctx, 0, TF_FLOAT, dims, (int)rank, bytes, status);
  }
  if (IsOk(status)) {
    const Filling task = {Translate(TF_TensorData(tensors[1])),
                          Translate(TF_TensorData(tensors[2])), TF_TensorElementCount(tensors[2])};
    Launch(ctx, RunFill, &task, sizeof task, status);
  }
  Finish(ctx, status, tensors, 3);
}

/* The runtime calls this when a variable must change while something still reads its value. */
static void CopyTensor(TF_OpKernelContext* ctx, TF_Tensor* from, TF_Tensor* to) {
  TF_Status* status = TF_NewStatus();
  const Copy copy = {Translate(TF_TensorData(to)), Translate(TF_TensorData(from)),
                     TF_TensorByteSize(from)};
  Launch(ctx, RunCopy, &copy, sizeof copy, status);
  Finish(ctx, status, (TF_Tensor* const[]){from, to}, 2);
}

static void UpdateTensor(TF_OpKernelContext* ctx, TF_Tensor* value, TF_Tensor* delta,
                         int operation) {
  TF_Status* status = TF_NewStatus();
  TF_Tensor* const tensors[2] = {value, delta};
  Binary task = {.operation = operation, .result = Translate(TF_TensorData(value))};
  PlanBinary(&task, tensors, status);
  if (IsOk(status)) Launch(ctx, RunBinary, &task, sizeof task, status);
  Finish(ctx, status, tensors, 2);
}

static void UpdateVariable(TF_OpKernelContext* ctx, int operation) {
  TF_Status* status = TF_NewStatus();
  TF_AssignUpdateVariable(ctx, 0, 1, operation, 0, CopyTensor, UpdateTensor, status);
  Finish(ctx, status, NULL, 0);
}

static void AssignAdd(UNUSED void* kernel, TF_OpKernelContext* ctx) { UpdateVariable(ctx, kAdd); }
static void AssignSub(UNUSED void* kernel, TF_OpKernelContext* ctx) {
  UpdateVariable(ctx, kSubtract);
}

static TF_KernelBuilder* FloatKernel(const char* op, const char* type_attr,
                                     void (*compute)(void*, TF_OpKernelContext*),
                                     TF_Status* status) {
  TF_KernelBuilder* builder = TF_NewKernelBuilder(op, DEVICE_TYPE, NULL, compute, NULL);
  TF_KernelBuilder_TypeConstraint(builder, type_attr, TF_FLOAT, status);
  return builder;
}

/* A registration that fails keeps the whole plugin from loading, with its message. */
void TF_InitKernel(void) {
  TF_Status* status = TF_NewStatus();
  TF_RegisterKernelBuilder("ExampleAdd", FloatKernel("AddV2", "T", Add, status), status);
  TF_RegisterKernelBuilder("ExampleSub", FloatKernel("Sub", "T", Subtract, status), status);
  TF_RegisterKernelBuilder("ExampleMul", FloatKernel("Mul", "T", Multiply, status), status);

  TF_KernelBuilder* builder = FloatKernel("Fill", "T", Fill, status);
  TF_KernelBuilder_TypeConstraint(builder, "index_type", TF_INT32, status);
  TF_KernelBuilder_HostMemory(builder, "dims");
  TF_RegisterKernelBuilder("ExampleFill", builder, status);

  builder = FloatKernel("AssignAddVariableOp", "dtype", AssignAdd, status);
  TF_KernelBuilder_HostMemory(builder, "resource");
  TF_RegisterKernelBuilder("ExampleAssignAdd", builder, status);
  builder = FloatKernel("AssignSubVariableOp", "dtype", AssignSub, status);
  TF_KernelBuilder_HostMemory(builder, "resource");
  TF_RegisterKernelBuilder("ExampleAssignSub", builder, status);
  TF_DeleteStatus(status);
}
