/* What all of tfcore's C headers share. Their paths, names and layouts are TensorFlow's, so that
 * one source builds against either. */
#ifndef TFCORE_C_API_MACROS_H_
#define TFCORE_C_API_MACROS_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TF_CAPI_EXPORT __attribute__((visibility("default")))

#ifndef TF_Bool
#define TF_Bool unsigned char
#endif

/* The size of a struct up to and including one member, for `struct_size` fields. */
#define TF_OFFSET_OF_END(type, member) (offsetof(type, member) + sizeof(((type*)0)->member))

/* Borrowed text, which need not end in a NUL. */
typedef struct TF_StringView {
  const char* data;
  size_t len;
} TF_StringView;

#endif
