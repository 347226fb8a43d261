/* DLPack. The Python tests check the layout against NumPy; these check ownership. TensorFlow has
 * the functions under C++ names only, so these use those, to run against it too. */
#include "eager.h"
#include "tensorflow/c/eager/dlpack.h"

void* cxx_device(Handle*, TF_Status*) __asm__(
    "_ZN10tensorflow15TFE_GetDLDeviceEP16TFE_TensorHandleP10TSL_Status");
void* cxx_to(Handle*, TF_Status*) __asm__(
    "_ZN10tensorflow18TFE_HandleToDLPackEP16TFE_TensorHandleP10TSL_Status");
Handle* cxx_from(void*, TF_Status*, TFE_Context*) __asm__(
    "_ZN10tensorflow20TFE_HandleFromDLPackEPvP10TSL_StatusP11TFE_Context");
void cxx_delete(void*) __asm__("_ZN10tensorflow30TFE_CallDLManagedTensorDeleterEPv");

typedef struct Managed {
  void* data;
  int32_t device_type, device_index, rank;
  uint8_t code, bits;
  uint16_t lanes;
  int64_t *dims, *strides;
  uint64_t byte_offset;
  void* owner;
  void (*deleter)(struct Managed*);
} Managed;

static int64_t dims[2] = {2, 3};
static _Alignas(64) float six[6] = {1, 2, 3, 4, 5, 6};

static void count_deletion(Managed* self) { ++*(int*)self->owner; }

static Managed lend(int* deletions) {
  return (Managed){six, 1, 0, 2, 2, 32, 1, dims, NULL, 0, deletions, count_deletion};
}

EAGER_TEST(an_export_shares_memory_and_outlives_its_handle) {
  Handle* handle = array(TF_FLOAT, 2, dims, six);
  int32_t* device = cxx_device(handle, status);
  CHECK(device[0] == 1 && device[1] == 0);
  free(device);
  Managed* out = cxx_to(handle, status);
  CHECK(out->data == TFE_TensorHandleDevicePointer(handle, status));
  release_kept();
  CHECK(out->device_type == 1 && out->code == 2 && out->bits == 32 && out->lanes == 1);
  CHECK(out->rank == 2 && out->dims[1] == 3 && out->strides[0] == 3 && out->strides[1] == 1);
  CHECK(memcmp(out->data, six, sizeof six) == 0);
  cxx_delete(out);
}

EAGER_TEST(an_import_is_released_with_its_last_user) {
  int deletions = 0;
  Managed in = lend(&deletions);
  Handle* handle = keep(cxx_from(&in, status, context));
  CHECK(TFE_TensorHandleDevicePointer(handle, status) == six);
  CHECK(element(run("Neg", handle, NULL), 4) == -5 && deletions == 0);
  release_kept();
  CHECK(deletions == 1);
}

EAGER_TEST(own_strides_and_offsets) {
  int deletions = 0;
  int64_t reversed[2] = {-1, -2};
  Managed in = lend(&deletions);
  in.strides = reversed;
  in.byte_offset = 5 * sizeof(float);
  Handle* handle = keep(TFE_HandleFromDLPack(&in, status, context));
  CHECK(deletions == 1);
  const float expected[6] = {6, 4, 2, 5, 3, 1};
  for (int i = 0; i < 6; i++) CHECK(element(handle, i) == expected[i]);
}

EAGER_TEST(own_refused_import_stays_with_the_caller) {
  int deletions = 0;
  int64_t negative[2] = {2, -3};
  Managed bad[6];
  for (int i = 0; i < 6; i++) bad[i] = lend(&deletions);
  bad[0].device_type = 2;
  bad[1].lanes = 4;
  bad[2].bits = 24;
  bad[3].dims = negative;
  bad[4].rank = -1;
  bad[5].data = NULL;
  for (int i = 0; i < 6; i++) {
    CHECK(!TFE_HandleFromDLPack(&bad[i], status, context));
    CHECK_CODE(status, TF_INVALID_ARGUMENT);
    CHECK(deletions == i);
    TFE_CallDLManagedTensorDeleter(&bad[i]);
  }
  CHECK(!TFE_HandleToDLPack(new_variable("v"), status));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(!TFE_HandleFromDLPack(NULL, status, context));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
}
