/* Ops that exercise the kernel ABI, for probe_kernels.py. It is valid C++ too, as some of
 * TensorFlow's own headers demand. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tensorflow/c/experimental/next_pluggable_device/c_api.h"
#include "tensorflow/c/kernels_experimental.h"
#include "tensorflow/c/ops.h"

typedef TF_OpKernelContext Context;

/* The checks run one op at a time, and the helpers below report a failure as soon as they see it.
 */
static __thread TF_Status* status;
static int copies, deletions;

static bool Ok(Context* ctx) {
  if (TF_GetCode(status) != TF_OK) TF_OpKernelContext_Failure(ctx, status);
  return TF_GetCode(status) == TF_OK;
}
static float* Floats(const TF_Tensor* tensor) { return (float*)TF_TensorData(tensor); }
static void SetInts(Context* ctx, int index, const int64_t* values, int64_t count) {
  TF_Tensor* out = TF_AllocateOutput(ctx, index, TF_INT64, &count, 1, count * 8, status);
  if (Ok(ctx)) memcpy(TF_TensorData(out), values, count * 8);
  TF_DeleteTensor(out);
}
static void SetBytes(Context* ctx, int index, const void* data, int64_t size) {
  TF_Tensor* out = TF_AllocateOutput(ctx, index, TF_UINT8, &size, 1, size, status);
  if (Ok(ctx) && size > 0) memcpy(TF_TensorData(out), data, size);
  TF_DeleteTensor(out);
}

static void Copy(Context* ctx, TF_Tensor* from, TF_Tensor* to) {
  __atomic_add_fetch(&copies, 1, __ATOMIC_RELAXED);
  memcpy(TF_TensorData(to), TF_TensorData(from), TF_TensorByteSize(from));
  TF_DeleteTensor(from);
  TF_DeleteTensor(to);
}
static void AddTimes(Context* ctx, TF_Tensor* total, TF_Tensor* term, int times) {
  for (int64_t i = 0; i < TF_TensorElementCount(term); ++i)
    Floats(total)[i] += times * Floats(term)[i];
  TF_DeleteTensor(total);
  TF_DeleteTensor(term);
}

static void Assign(void* kernel, Context* ctx) { TF_AssignVariable(ctx, 0, 1, true, Copy, status); }
static void AssignRef(void* kernel, Context* ctx) {
  TF_AssignRefVariable(ctx, 0, 0, 1, true, true, Copy, status);
}
static void Update(void* kernel, Context* ctx) {
  TF_AssignUpdateVariable(ctx, 0, 1, 3, 0, Copy, AddTimes, status);
}

/* Adds input 2 to the variables in inputs 0 and 1. */
static void AddToBoth(void* kernel, Context* ctx) {
  const int inputs[] = {0, 1};
  TF_VariableInputLockHolder* holder = NULL;
  TF_MaybeLockVariableInputMutexesInOrder(ctx, true, false, inputs, 2, Copy, &holder, status);
  for (int i = 0; i < 2 && Ok(ctx); ++i) {
    TF_Tensor *value, *term;
    TF_GetInputTensorFromVariable(ctx, i, true, false, false, Copy, &value, status);
    if (Ok(ctx)) TF_GetInputByName(ctx, "term", &term, status);
    if (Ok(ctx)) AddTimes(ctx, value, term, 1);
  }
  TF_ReleaseVariableInputLockHolder(holder);
  if (TF_IsRefInput(ctx, 0, status)) TF_OpKernelContext_ForwardRefInputToRefOutput(ctx, 0, 0);
}

static void Swap(void* kernel, Context* ctx) {
  TF_VariableInfo* infos[2];
  TF_Tensor* old[2];
  for (int i = 0; i < 2; ++i) infos[i] = TF_CreateVariableInfoFromContext(ctx, i, status);
  TF_LockVariableInfos(infos, 2, status);
  for (int i = 0; i < 2; ++i) old[i] = TF_GetTensorFromVariableInfo(infos[i], status);
  for (int i = 0; i < 2; ++i) {
    TF_AllocateTempForVariableInfo(ctx, infos[i], status);
    Copy(ctx, old[1 - i], TF_GetTensorFromVariableInfo(infos[i], status));
  }
  for (int i = 0; i < 2; ++i) TF_DeleteVariableInfo(infos[i]);
}

static void AllocateSevens(Context* ctx, TF_Tensor* tensor, TF_DataType type, const int64_t* dims,
                           int rank, TF_Status* outcome) {
  TF_AllocatorAttributes attributes = {TF_ALLOCATOR_ATTRIBUTES_STRUCT_SIZE, 1};
  TF_Tensor* temp = TF_AllocateTemp(ctx, type, dims, rank, &attributes, outcome);
  for (int64_t i = 0; i < TF_TensorElementCount(temp); ++i) Floats(temp)[i] = 7;
  TF_TensorBitcastFrom(temp, type, tensor, dims, rank, outcome);
  TF_DeleteTensor(temp);
}
static void Temporary(void* kernel, Context* ctx) {
  const int64_t dims[] = {2};
  TF_StringView name = {"t", 1};
  TF_TemporaryVariable(ctx, TF_FLOAT, dims, 1, &name, AllocateSevens, status);
}
static void DestroyTemporary(void* kernel, Context* ctx) {
  TF_StringView name = {"t", 1};
  TF_DestroyTemporaryVariable(ctx, 0, &name, status);
}

static void* NewCounter(void* start) { return memcpy(malloc(8), start, 8); }
static void DeleteCounter(void* counter) {
  ++deletions;
  free(counter);
}
/* Gives the count, the code of making the counter again, and the totals of deletions and copies. */
static void Count(void* kernel, Context* ctx) {
  int64_t start = 10;
  void* counter;
  TF_LookupOrCreatePluginResource(ctx, "box", "n", &counter, NewCounter, &start, DeleteCounter,
                                  status);
  if (!Ok(ctx)) return;
  TF_CreatePluginResource(ctx, "box", "n", NewCounter(&start), free, status);
  const int64_t values[] = {++*(int64_t*)counter, TF_GetCode(status), deletions, copies};
  SetInts(ctx, 0, values, 4);
}

/* A product and ones, so that the result shows who did the arithmetic. */
static void Multiply(Context* ctx, TF_Tensor* a, TF_Tensor* b, TF_Tensor* out) {
  for (int64_t i = 0; i < TF_TensorElementCount(out); ++i)
    Floats(out)[i] = Floats(a)[i] * Floats(b)[i];
  TF_DeleteTensor(a);
  TF_DeleteTensor(b);
  TF_DeleteTensor(out);
}
static void Ones(Context* ctx, TF_Tensor* like, TF_Tensor* out) {
  for (int64_t i = 0; i < TF_TensorElementCount(out); ++i) Floats(out)[i] = 1;
  TF_DeleteTensor(like);
  TF_DeleteTensor(out);
}
static void Combine(void* kernel, Context* ctx) {
  if (TF_NumInputs(ctx) > 1) TF_AddNVariant(ctx, Multiply, status);
  if (TF_NumInputs(ctx) == 1) TF_ZerosLikeVariant(ctx, Ones, status);
  Ok(ctx);
}

typedef struct {
  Context* ctx;
  TF_AsyncOpKernelDoneCallback* done;
} Job;

static void* Negate(void* argument) {
  const Job job = *(Job*)argument;
  free(argument);
  usleep(5000);
  TF_Status* own = TF_NewStatus();
  TF_Tensor* x;
  TF_GetInput(job.ctx, 0, &x, own);
  TF_DeleteTensor(TF_AllocateOutput(job.ctx, 0, TF_FLOAT, NULL, 0, 4, own));
  TF_Tensor* y = TF_GetMutableOutput(job.ctx, 0, own);
  *Floats(y) = -*Floats(x);
  if (*Floats(x) == 0) TF_SetStatus(own, TF_ABORTED, "zero");
  if (*Floats(x) == 0) TF_OpKernelContext_Failure(job.ctx, own);
  TF_DeleteTensor(x);
  TF_DeleteTensor(y);
  TF_DeleteStatus(own);
  if (job.done) TF_RunAsyncOpKernelDoneCallback(job.done);
  if (!job.done) TF_DecNumDeferredOps(job.ctx);
  return NULL;
}
static void Later(void* kernel, Context* ctx, TF_AsyncOpKernelDoneCallback* done) {
  const Job job = {ctx, done};
  pthread_t thread;
  pthread_create(&thread, NULL, Negate, memcpy(malloc(sizeof job), &job, sizeof job));
  pthread_detach(thread);
}
static void Deferred(void* kernel, Context* ctx) {
  TF_IncNumDeferredOps(ctx);
  Later(kernel, ctx, NULL);
}

static void Received(void* ctx, TF_RendezvousDoneCallback_Params* params) {
  if (params->tensor) TF_SetOutput((Context*)ctx, 0, params->tensor, status);
  TF_OpKernelContext_Failure((Context*)ctx, (TF_Status*)params->status);
}
/* Sends its input if it has one, and otherwise receives. */
static void Pass(void* kernel, Context* ctx) {
  const TF_RendezvousThunk thunk = TF_GetRendezvous(ctx);
  const TF_RendezvousParsedKey key = {(char*)"key", 4};
  TF_RendezvousSend_Params send = {&key, NULL, NULL, false, status};
  TF_RendezvousAsyncRecv_Params receive = {NULL, &key, NULL, {ctx, Received}};
  if (TF_NumInputs(ctx) == 0) return thunk.async_recv_func(thunk.rendezvous, &receive);
  TF_GetInput(ctx, 0, &send.tensor, status);
  thunk.send_func(thunk.rendezvous, &send);
  TF_DeleteTensor(send.tensor);
}

typedef struct {
  TF_Buffer *node, *function;
  char text[128];
} Attributes;

static void* ReadAttributes(TF_OpKernelConstruction* ctx) {
  Attributes* read = (Attributes*)calloc(1, sizeof *read);
  TF_Status* own = TF_NewStatus();
  int32_t count, total, sizes[2];
  int64_t dims[2];
  TF_Bool flag;
  TF_DataType type;
  TF_Tensor* tensor;
  char storage[8], *words[2];
  size_t lengths[2];
  read->node = TF_OpKernelConstruction_GetNodeDef(ctx, own);
  read->function = TF_OpKernelConstruction_GetAttrFunction(ctx, "f", own);
  TF_OpKernelConstruction_GetAttrSize(ctx, "words", &count, &total, own);
  TF_OpKernelConstruction_GetAttrStringList(ctx, "words", words, lengths, 2, storage, 8, own);
  TF_OpKernelConstruction_GetAttrInt32List(ctx, "sizes", sizes, 2, own);
  TF_OpKernelConstruction_GetAttrBool(ctx, "flag", &flag, own);
  TF_OpKernelConstruction_GetAttrType(ctx, "kind", &type, own);
  TF_OpKernelConstruction_GetAttrTensor(ctx, "start", &tensor, own);
  TF_OpKernelConstruction_GetAttrTensorShape(ctx, "shape", dims, 2, own);
  TF_OpKernelConstruction_GetAttrBool(ctx, "sizes", &flag, own);
  snprintf(read->text, sizeof read->text, "%d %d %.*s %d %d %d %d %d %d", count, total,
           (int)lengths[1], words[1], sizes[1], flag, type, *(int32_t*)TF_TensorData(tensor),
           (int)dims[1], TF_GetCode(own));
  TF_DeleteTensor(tensor);
  TF_DeleteStatus(own);
  return read;
}
static void DeleteAttributes(void* kernel) {
  TF_DeleteBuffer(((Attributes*)kernel)->node);
  TF_DeleteBuffer(((Attributes*)kernel)->function);
  free(kernel);
}
static void Inspect(void* kernel, Context* ctx) {
  const Attributes* read = (Attributes*)kernel;
  TF_InputRange_Args range = {TF_InputRange_Args_STRUCT_SIZE, NULL, 0, 0, status};
  TF_InputRange(ctx, "values", &range);
  TF_GetStream(ctx, status);
  const int64_t stream = TF_GetCode(status);
  TF_IsHostMemoryOutput(ctx, 99, status);
  const int64_t beyond = TF_GetCode(status);
  const int64_t numbers[] = {range.start,
                             range.stop,
                             stream,
                             beyond,
                             TF_IsHostMemoryInput(ctx, 1, status),
                             TF_GetDeviceId(ctx),
                             TF_InputDatatype(ctx, 1),
                             TF_StepId(ctx) == TF_GetStepId(ctx),
                             TF_StepId(ctx)};
  SetInts(ctx, 0, numbers, 9);
  TF_Buffer* buffers[] = {TF_NewBuffer(), TF_NewBuffer(), TF_NewBuffer(), read->node,
                          read->function};
  TF_GetSerializedResourceHandleProto(ctx, 0, buffers[0], status);
  TF_GetSerializedFunctionDefLibrary(ctx, buffers[1], status);
  TF_GetSerializedConfigProto(ctx, buffers[2], status);
  for (int i = 0; i < 5; ++i) SetBytes(ctx, i + 1, buffers[i]->data, buffers[i]->length);
  for (int i = 0; i < 3; ++i) TF_DeleteBuffer(buffers[i]);
  SetBytes(ctx, 6, read->text, strlen(read->text));
  SetBytes(ctx, 7, TF_GetDeviceName(ctx).data, TF_GetDeviceName(ctx).len);
}

/* For an int32 input it makes the wrong dtype, and for any other it sets no output. */
static void Faulty(void* kernel, Context* ctx) {
  if (TF_InputDatatype(ctx, 0) == TF_INT32) SetInts(ctx, 0, NULL, 0);
}

/* A spec's first letter says what it declares: an input, an output or an attribute. */
static void Declare(const char* name, const char* specs) {
  TF_OpDefinitionBuilder* op = TF_NewOpDefinitionBuilder(name);
  char *copy = strdup(specs), *rest = copy;
  for (const char* spec; (spec = strsep(&rest, "|"));) {
    if (*spec == '<') TF_OpDefinitionBuilderAddInput(op, spec + 1);
    if (*spec == '>') TF_OpDefinitionBuilderAddOutput(op, spec + 1);
    if (*spec == '@') TF_OpDefinitionBuilderAddAttr(op, spec + 1);
  }
  free(copy);
  TF_OpDefinitionBuilderSetIsStateful(op, true);
  TF_RegisterOpDefinition(op, NULL);
}

typedef void (*Compute)(void*, Context*);
#define WITH_STATUS(function)                                \
  static void function##Kernel(void* kernel, Context* ctx) { \
    status = TF_NewStatus();                                 \
    function(kernel, ctx);                                   \
    TF_DeleteStatus(status);                                 \
  }                                                          \
  struct NeedsSemicolon
WITH_STATUS(Assign);
WITH_STATUS(AssignRef);
WITH_STATUS(Update);
WITH_STATUS(AddToBoth);
WITH_STATUS(Swap);
WITH_STATUS(Temporary);
WITH_STATUS(DestroyTemporary);
WITH_STATUS(Count);
WITH_STATUS(Combine);
WITH_STATUS(Pass);
WITH_STATUS(Inspect);
WITH_STATUS(Faulty);

static void Add(const char* name, Compute compute, const char* specs) {
  Declare(name, specs);
  TF_RegisterKernelBuilder(name, TF_NewKernelBuilder(name, "CPU", NULL, compute, NULL), NULL);
}

void TF_InitKernel(void) {
  Add("ProbeAssign", AssignKernel, "<v: resource|<x: float");
  Add("ProbeAssignRef", AssignRefKernel, "<v: Ref(float)|<x: float|>same: Ref(float)");
  Add("ProbeUpdate", UpdateKernel, "<v: resource|<x: float");
  Add("ProbeAddToBoth", AddToBothKernel, "<a: resource|<b: resource|<term: float");
  Add("ProbeAddToRefs", AddToBothKernel,
      "<a: Ref(float)|<b: Ref(float)|<term: float|>same: Ref(float)");
  Add("ProbeSwap", SwapKernel, "<a: resource|<b: resource");
  Add("ProbeTemporary", TemporaryKernel, ">v: Ref(float)");
  Add("ProbeDestroy", DestroyTemporaryKernel, "<v: Ref(float)|>x: float");
  Add("ProbeCount", CountKernel, ">numbers: int64");
  Add("ProbeCombine", CombineKernel, "<lists: N * variant|>list: variant|@N: int");
  Add("ProbeSend", PassKernel, "<x: float");
  Add("ProbeReceive", PassKernel, ">x: float");
  Add("ProbeDeferred", Deferred, "<x: float|>y: float");

  Declare("ProbeLater", "<x: float|>y: float");
  TF_RegisterKernelBuilder("", TF_NewAsyncKernelBuilder("ProbeLater", "CPU", NULL, Later, NULL),
                           NULL);

  Declare("ProbeInspect",
          "<v: resource|<values: N * double|>numbers: int64|>texts: M * uint8|@N: int|@M: int = 7|"
          "@f: func|@words: list(string) = ['ab', 'cde']|@sizes: list(int) >= 1 = [4, -5, 6]|"
          "@flag: bool = true|@kind: {realnumbertype, bool} = DT_HALF|@shape: shape|"
          "@start: tensor = { dtype: DT_INT32 int_val: 9 }");
  TF_RegisterKernelBuilder(
      "",
      TF_NewKernelBuilder("ProbeInspect", "CPU", ReadAttributes, InspectKernel, DeleteAttributes),
      NULL);

  /* op: "ProbeFaulty" device_type: "CPU" constraint {name: "T" allowed_values {list {type:
   * [DT_FLOAT, DT_INT32]}}} */
  Declare("ProbeFaulty", "<x: T|>y: T|@T: type");
  TF_RegisterKernelBuilderWithKernelDef(
      "\n\013ProbeFaulty\022\003CPU\032\013\n\001T\022\006\n\0042\002\001\003", "",
      TF_NewKernelBuilder("Replaced", "NONE", NULL, FaultyKernel, NULL), NULL);
}
