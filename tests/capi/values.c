/* Statuses, buffers, tensors and strings. */
#include <errno.h>

#include "check.h"

static void append_payload(const char* key, const char* value, void* text) {
  strcat(strcat(text, key), value);
}

TEST(status) {
  CHECK_TEXT(TF_Message(status), "");
  TF_SetPayload(status, "ignored", "while all is well");
  TF_SetStatus(status, TF_ABORTED, "stop");
  CHECK_TEXT(TF_Message(status), "stop");
  TF_SetPayload(status, "k", "1");
  TF_SetPayload(status, "k", "2");
  char seen[64] = "";
  TF_ForEachPayload(status, append_payload, seen);
  CHECK_TEXT(seen, "k2");
  TF_SetStatusFromIOError(status, ENOENT, "a.txt");
  CHECK(strncmp(TF_Message(status), "a.txt; ", 7) == 0);
  TF_ForEachPayload(status, append_payload, seen);
  CHECK_TEXT(seen, "k2");
  CHECK_CODE(status, TF_NOT_FOUND);
  TF_SetStatusFromIOError(status, ENOSPC, "a.txt");
  CHECK_CODE(status, TF_RESOURCE_EXHAUSTED);
  TF_DeleteStatus(NULL);
}

TEST(buffer) {
  TF_Buffer* buffer = TF_NewBufferFromString("a\0b", 3);
  CHECK(TF_GetBuffer(buffer).length == 3 && memcmp(buffer->data, "a\0b", 3) == 0);
  TF_DeleteBuffer(buffer);
  buffer = TF_NewBuffer();
  CHECK(!buffer->data && !buffer->length && !buffer->data_deallocator);
  buffer->data = "borrowed";
  TF_DeleteBuffer(buffer);
  TF_DeleteBuffer(NULL);
}

static void count_call(void* data, size_t length, void* calls) {
  (void)data, (void)length;
  ++*(int*)calls;
}

TEST(lent_memory) {
  _Alignas(64) float data[8] = {0, 1, 2, 3, 4, 5, 6, 7};
  const int64_t dims[] = {2, 3};
  int calls = 0;
  TF_Tensor* tensor = TF_NewTensor(TF_FLOAT, dims, 2, data, 24, count_call, &calls);
  CHECK(TF_TensorData(tensor) == data && calls == 0 && !TF_TensorMaybeMove(tensor));
  CHECK(TF_NumDims(tensor) == 2 && TF_Dim(tensor, 1) == 3 && TF_TensorElementCount(tensor) == 6);
  TF_DeleteTensor(tensor);
  CHECK(calls == 1);

  tensor = TF_NewTensor(TF_FLOAT, dims, 2, data + 1, 28, count_call, &calls);
  CHECK(calls == 2 && TF_TensorIsAligned(tensor) && TF_TensorByteSize(tensor) == 28);
  CHECK(memcmp(TF_TensorData(tensor), data + 1, 28) == 0);
  TF_DeleteTensor(tensor);

  CHECK(!TF_NewTensor(TF_FLOAT, dims, 2, data, 20, count_call, &calls) && calls == 3);
}

TEST(allocated_memory) {
  CHECK(!TF_AllocateTensor(TF_FLOAT, (int64_t[]){4}, 1, 15));
  TF_Tensor* tensor = TF_AllocateTensor(TF_FLOAT, (int64_t[]){4}, 1, 400);
  CHECK(TF_TensorByteSize(tensor) == 400 && TF_TensorMaybeMove(tensor) == tensor);
  memset(TF_TensorData(tensor), 0, 400);
  TF_SetShape(tensor, (int64_t[]){2, 2}, 2);
  CHECK(TF_NumDims(tensor) == 2);

  TF_Tensor* view = TF_AllocateTensor(TF_UINT8, (int64_t[]){0}, 1, 0);
  TF_TensorBitcastFrom(tensor, TF_INT16, view, (int64_t[]){8}, 1, status);
  CHECK_OK(status);
  CHECK(TF_TensorData(view) == TF_TensorData(tensor) && TF_TensorType(view) == TF_INT16);
  CHECK(!TF_TensorMaybeMove(tensor));
  TF_TensorBitcastFrom(tensor, TF_INT16, view, (int64_t[]){7}, 1, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_DeleteTensor(view);
  TF_DeleteTensor(tensor);
}

TEST(tensor_from_proto) {
  /* dtype: DT_INT32, shape: [2], int_val: 7 */
  TF_Buffer proto = {"\x08\x03\x12\x04\x12\x02\x08\x02\x38\x07", 10, NULL};
  TF_Tensor* tensor = TF_AllocateTensor(TF_INT32, (int64_t[]){2}, 1, 8);
  TF_TensorFromProto(&proto, tensor, status);
  CHECK_OK(status);
  CHECK(TF_TensorElementCount(tensor) == 2 && ((int32_t*)TF_TensorData(tensor))[1] == 7);
  proto.length = 5;
  TF_TensorFromProto(&proto, tensor, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_DeleteTensor(tensor);
}

static const char kLong[] = "a text that does not fit in the struct";

TEST(string_forms) {
  TF_TString string;
  TF_StringInit(&string);
  TF_StringCopy(&string, kLong, 22);
  CHECK(TF_StringGetType(&string) == TF_TSTR_SMALL && TF_StringGetCapacity(&string) == 22);
  TF_StringCopy(&string, kLong, 23);
  CHECK(TF_StringGetType(&string) == TF_TSTR_LARGE && TF_StringGetCapacity(&string) == 31);
  CHECK_TEXT(TF_StringGetDataPointer(&string), "a text that does not fi");
  TF_StringAssignView(&string, kLong, 6);
  CHECK(TF_StringGetType(&string) == TF_TSTR_VIEW && TF_StringGetDataPointer(&string) == kLong);
  CHECK(TF_StringGetSize(&string) == 6 && TF_StringGetCapacity(&string) == 0);
  TF_StringDealloc(&string);
}

TEST(string_edits) {
  TF_TString a, b;
  TF_TString_Init(&a);
  TF_TString_Init(&b);
  TF_TString_AssignView(&a, kLong, 6);
  TF_TString_GetMutableDataPointer(&a)[0] = 'A';
  for (int i = 0; i < 20; i++) TF_TString_AppendN(&a, "!?", 2);
  CHECK(TF_TString_GetSize(&a) == 46 && strncmp(TF_TString_GetDataPointer(&a), "A text!?", 8) == 0);
  TF_TString_Assign(&b, &a);
  CHECK(TF_TString_GetDataPointer(&a) != TF_TString_GetDataPointer(&b));
  TF_TString_Resize(&b, 3, '-');
  CHECK(TF_TString_GetType(&b) == TF_TSTR_SMALL);
  CHECK_TEXT(TF_TString_Resize(&b, 5, '-'), "A t--");
  TF_TString_Append(&a, &b);
  TF_TString_Move(&b, &a);
  CHECK(TF_TString_GetSize(&a) == 0 && TF_TString_GetSize(&b) == 51);
  TF_TString_Dealloc(&b);
}

/* The leak check of a sanitized build sees whether the first two are freed, and only once. */
TEST(who_frees_strings) {
  TF_Tensor* tensor = TF_AllocateTensor(TF_STRING, (int64_t[]){2}, 1, 2 * sizeof(TF_TString));
  TF_TString* elements = TF_TensorData(tensor);
  for (int i = 0; i < 2; i++) {
    TF_StringInit(&elements[i]);
    TF_StringCopy(&elements[i], kLong, sizeof kLong);
  }
  TF_StringDealloc(&elements[0]);
  TF_DeleteTensor(tensor);

  TF_TString own;
  int calls = 0;
  TF_StringInit(&own);
  TF_StringCopy(&own, kLong, sizeof kLong);
  TF_DeleteTensor(TF_NewTensor(TF_STRING, NULL, 0, &own, sizeof own, count_call, &calls));
  CHECK_TEXT(TF_StringGetDataPointer(&own), kLong);
  TF_StringDealloc(&own);
}
