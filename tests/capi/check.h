/* A small harness for the C tests. A program is a list of TEST(name) { ... } blocks. It runs them
 * all, or those named as arguments, and exits with 1 at the first check that fails. */
#ifndef TFCORE_TESTS_CHECK_H_
#define TFCORE_TESTS_CHECK_H_

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tensorflow/c/c_api.h"

/* tests/oracle builds these programs against TensorFlow too. This guards what only tfcore does. */
#ifdef TFCORE_C_API_H_
#define ON_TFCORE 1
#else
#define ON_TFCORE 0
#endif

static TF_Status* status;

static struct {
  const char* name;
  void (*run)(void);
} all_tests[256];
static int num_tests;

#define TEST(test)                                            \
  static void test_##test(void);                              \
  __attribute__((constructor)) static void add_##test(void) { \
    all_tests[num_tests].name = #test;                        \
    all_tests[num_tests++].run = test_##test;                 \
  }                                                           \
  static void test_##test(void)

#define FAIL(...)                                   \
  do {                                              \
    fprintf(stderr, "%s:%d: ", __FILE__, __LINE__); \
    fprintf(stderr, __VA_ARGS__);                   \
    fputc('\n', stderr);                            \
    _Exit(1);                                       \
  } while (0)

#define CHECK(condition)                              \
  do {                                                \
    if (!(condition)) FAIL("failed: %s", #condition); \
  } while (0)

/* Leaves the status as TF_OK. */
#define CHECK_CODE(s, code)                                                          \
  do {                                                                               \
    if (TF_GetCode(s) != (code)) {                                                   \
      FAIL("expected %s, but got code %d: %s", #code, TF_GetCode(s), TF_Message(s)); \
    }                                                                                \
    TF_SetStatus(s, TF_OK, "");                                                      \
  } while (0)
#define CHECK_OK(s) CHECK_CODE(s, TF_OK)

#define CHECK_TEXT(actual, expected)                                                 \
  do {                                                                               \
    const char* text_ = (actual);                                                    \
    if (!text_ || strcmp(text_, expected) != 0) {                                    \
      FAIL("%s is \"%s\", not \"%s\"", #actual, text_ ? text_ : "(null)", expected); \
    }                                                                                \
  } while (0)

#define CHECK_NEAR(actual, expected)                               \
  do {                                                             \
    const double value_ = (actual), wanted_ = (expected);          \
    if (!(fabs(value_ - wanted_) <= 1e-5 * (1 + fabs(wanted_)))) { \
      FAIL("%s is %.9g, not %.9g", #actual, value_, wanted_);      \
    }                                                              \
  } while (0)

/* A tensor with a copy of `data`. */
static inline TF_Tensor* make_tensor(TF_DataType type, int rank, const int64_t* dims,
                                     const void* data) {
  size_t bytes = TF_DataTypeSize(type);
  for (int i = 0; i < rank; i++) bytes *= (size_t)dims[i];
  TF_Tensor* tensor = TF_AllocateTensor(type, dims, rank, bytes);
  memcpy(TF_TensorData(tensor), data, bytes);
  return tensor;
}

/* A path under tests/fixtures, valid until the next call. */
static inline const char* fixture(const char* name) {
  static char path[4096];
  snprintf(path, sizeof path, "%s/%s", getenv("TFCORE_FIXTURES"), name);
  return path;
}

int main(int argc, char** argv) {
  int ran = 0;
  for (int i = 0; i < num_tests; i++) {
    int is_wanted = argc == 1;
    for (int k = 1; k < argc; k++) is_wanted |= strcmp(argv[k], all_tests[i].name) == 0;
    if (!is_wanted) continue;
    fprintf(stderr, "running %s\n", all_tests[i].name);
    status = TF_NewStatus();
    all_tests[i].run();
    TF_DeleteStatus(status);
    ran++;
  }
  return ran > 0 ? 0 : 1;
}

#endif
