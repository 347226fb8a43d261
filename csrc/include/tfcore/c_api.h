/* What tfcore adds to TensorFlow's C API. The rules at the top of tensorflow/c/c_api.h hold here.
 */
#ifndef TFCORE_ADDITIONS_H_
#define TFCORE_ADDITIONS_H_

#include "tensorflow/c/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The signatures of a SavedModel. The structs below are borrowed from it, and may get more members
 * at their ends, so never make one. */
typedef struct TFCORE_SignatureList TFCORE_SignatureList;

/* An input or an output. A sparse one is listed as "KEY/indices", "KEY/values" and
 * "KEY/dense_shape", and another composite as "KEY/0", "KEY/1" and so on. */
typedef struct TFCORE_TensorInfo {
  const char* key;       /* its name in the signature */
  const char* operation; /* for TF_GraphOperationByName */
  int index;             /* of that operation's output */
  TF_DataType dtype;
  int num_dims;        /* -1 if unknown */
  const int64_t* dims; /* -1 where unknown */
} TFCORE_TensorInfo;

typedef struct TFCORE_Signature {
  const char* name;
  const char* method_name;
  int num_inputs;
  int num_outputs;
  const TFCORE_TensorInfo* const* inputs; /* sorted by key */
  const TFCORE_TensorInfo* const* outputs;
} TFCORE_Signature;

/* Reads those of the MetaGraph that has these tags, without loading it. The caller deletes the
 * list. */
TF_CAPI_EXPORT TFCORE_SignatureList* TFCORE_ReadSignatures(const char* directory,
                                                           const char* const* tags, int num_tags,
                                                           TF_Status* status);
/* The same, from the buffer that TF_LoadSessionFromSavedModel fills. The caller deletes the list.
 */
TF_CAPI_EXPORT TFCORE_SignatureList* TFCORE_ParseSignatures(const TF_Buffer* meta_graph_def,
                                                            TF_Status* status);
/* Frees the list, and all that was borrowed from it. */
TF_CAPI_EXPORT void TFCORE_DeleteSignatureList(TFCORE_SignatureList* list);
/* Nothing to free. */
TF_CAPI_EXPORT int TFCORE_SignatureListCount(const TFCORE_SignatureList* list);
/* In the order of their names; null for a bad index. Borrowed from the list. */
TF_CAPI_EXPORT const TFCORE_Signature* TFCORE_SignatureListAt(const TFCORE_SignatureList* list,
                                                              int index);
/* Null if there is none of that name. Borrowed from the list. */
TF_CAPI_EXPORT const TFCORE_Signature* TFCORE_SignatureListFind(const TFCORE_SignatureList* list,
                                                                const char* name);

#ifdef __cplusplus
}
#endif

#endif
