/* Logging to standard error. */
#ifndef TFCORE_LOGGING_H_
#define TFCORE_LOGGING_H_

#include "tensorflow/c/c_api_macros.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum TF_LogLevel { TF_INFO = 0, TF_WARNING = 1, TF_ERROR = 2, TF_FATAL = 3 } TF_LogLevel;

/* The formats are printf's. Nothing is kept after these return. */

/* Logs unless `level` is below TF_CPP_MIN_LOG_LEVEL. Not even TF_FATAL ends the process. */
TF_CAPI_EXPORT void TF_Log(TF_LogLevel level, const char* format, ...);
/* Logs if `level` is at most TF_CPP_MAX_VLOG_LEVEL, which is 0 by default. Keeps nothing. */
TF_CAPI_EXPORT void TF_VLog(int level, const char* format, ...);
/* TF_VLog in a debug build of tfcore, and silent in others. Keeps nothing. */
TF_CAPI_EXPORT void TF_DVLog(int level, const char* format, ...);

#ifdef __cplusplus
}
#endif

#endif
