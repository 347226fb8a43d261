/* The outcome of a call: a code and a message. */
#ifndef TFCORE_TF_STATUS_H_
#define TFCORE_TF_STATUS_H_

#include "tensorflow/c/c_api_macros.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum TF_Code {
  TF_OK = 0,
  TF_CANCELLED = 1,
  TF_UNKNOWN = 2,
  TF_INVALID_ARGUMENT = 3,
  TF_DEADLINE_EXCEEDED = 4,
  TF_NOT_FOUND = 5,
  TF_ALREADY_EXISTS = 6,
  TF_PERMISSION_DENIED = 7,
  TF_RESOURCE_EXHAUSTED = 8,
  TF_FAILED_PRECONDITION = 9,
  TF_ABORTED = 10,
  TF_OUT_OF_RANGE = 11,
  TF_UNIMPLEMENTED = 12,
  TF_INTERNAL = 13,
  TF_UNAVAILABLE = 14,
  TF_DATA_LOSS = 15,
  TF_UNAUTHENTICATED = 16
} TF_Code;

typedef struct TSL_Status TF_Status;

/* Starts as TF_OK. The caller deletes it. */
TF_CAPI_EXPORT TF_Status* TF_NewStatus(void);
/* Frees the status. */
TF_CAPI_EXPORT void TF_DeleteStatus(TF_Status* status);
/* Copies the message. */
TF_CAPI_EXPORT void TF_SetStatus(TF_Status* status, TF_Code code, const char* message);
/* Sets the code that fits an `errno`, and a message made of a copy of `context` and its text. */
TF_CAPI_EXPORT void TF_SetStatusFromIOError(TF_Status* status, int error_number,
                                            const char* context);
/* Nothing to free. */
TF_CAPI_EXPORT TF_Code TF_GetCode(const TF_Status* status);
/* Borrowed, until the status changes. Empty for TF_OK. */
TF_CAPI_EXPORT const char* TF_Message(const TF_Status* status);

typedef void (*TF_PayloadVisitor)(const char* key, const char* value, void* argument);
/* Attaches a copy of the key and the value to a failure, until the status is next set. */
TF_CAPI_EXPORT void TF_SetPayload(TF_Status* status, const char* key, const char* value);
/* The visitor borrows each key and value until it returns. */
TF_CAPI_EXPORT void TF_ForEachPayload(const TF_Status* status, TF_PayloadVisitor visitor,
                                      void* argument);

/* TensorFlow's headers have a second name for each type and code. */
typedef TF_Status TSL_Status;
typedef TF_Code TSL_Code;
typedef TF_PayloadVisitor TSL_PayloadVisitor;
#define TSL_OK TF_OK
#define TSL_CANCELLED TF_CANCELLED
#define TSL_UNKNOWN TF_UNKNOWN
#define TSL_INVALID_ARGUMENT TF_INVALID_ARGUMENT
#define TSL_DEADLINE_EXCEEDED TF_DEADLINE_EXCEEDED
#define TSL_NOT_FOUND TF_NOT_FOUND
#define TSL_ALREADY_EXISTS TF_ALREADY_EXISTS
#define TSL_PERMISSION_DENIED TF_PERMISSION_DENIED
#define TSL_RESOURCE_EXHAUSTED TF_RESOURCE_EXHAUSTED
#define TSL_FAILED_PRECONDITION TF_FAILED_PRECONDITION
#define TSL_ABORTED TF_ABORTED
#define TSL_OUT_OF_RANGE TF_OUT_OF_RANGE
#define TSL_UNIMPLEMENTED TF_UNIMPLEMENTED
#define TSL_INTERNAL TF_INTERNAL
#define TSL_UNAVAILABLE TF_UNAVAILABLE
#define TSL_DATA_LOSS TF_DATA_LOSS
#define TSL_UNAUTHENTICATED TF_UNAUTHENTICATED

#ifdef __cplusplus
}
#endif

#endif
