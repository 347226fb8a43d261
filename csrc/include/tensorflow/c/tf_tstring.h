/* The functions of ctstring.h as symbols, for languages that cannot call inline C. */
#ifndef TFCORE_TF_TSTRING_H_
#define TFCORE_TF_TSTRING_H_
/* Wrappers such as cppflow test for this macro to learn that strings are TF_TStrings. */
#define TENSORFLOW_C_TF_TSTRING_H_

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_tensor.h"
#include "tensorflow/core/platform/ctstring.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Makes uninitialised memory an empty string. Frees nothing. */
TF_CAPI_EXPORT void TF_StringInit(TF_TString* string);
/* Copies the text. TF_StringDealloc frees the copy. */
TF_CAPI_EXPORT void TF_StringCopy(TF_TString* string, const char* text, size_t size);
/* Borrows the text, which must outlive the string. */
TF_CAPI_EXPORT void TF_StringAssignView(TF_TString* string, const char* text, size_t size);
/* Borrowed, until the string changes. It need not end in a NUL. */
TF_CAPI_EXPORT const char* TF_StringGetDataPointer(const TF_TString* string);
/* These three only read the string. */
TF_CAPI_EXPORT TF_TString_Type TF_StringGetType(const TF_TString* string);
TF_CAPI_EXPORT size_t TF_StringGetSize(const TF_TString* string);
TF_CAPI_EXPORT size_t TF_StringGetCapacity(const TF_TString* string);
/* Frees what the string owns, and leaves it empty. */
TF_CAPI_EXPORT void TF_StringDealloc(TF_TString* string);

#ifdef __cplusplus
}
#endif

#endif
