/* Files on any registered filesystem, clocks, threads and shared libraries. No function keeps a
 * path or a name that it is given. */
#ifndef TFCORE_ENV_H_
#define TFCORE_ENV_H_

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_file_statistics.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TF_WritableFileHandle TF_WritableFileHandle;
typedef struct TF_StringStream TF_StringStream;
typedef struct TF_Thread TF_Thread;

/* A size of 0 asks for the system's default. */
typedef struct TF_ThreadOptions {
  size_t stack_size;
  size_t guard_size;
  int numa_node; /* ignored */
} TF_ThreadOptions;

/* The parent must exist. TF_ALREADY_EXISTS if the path does. Borrows its arguments. */
TF_CAPI_EXPORT void TF_CreateDir(const char* path, TF_Status* status);
/* The directory must be empty. Borrows its arguments. */
TF_CAPI_EXPORT void TF_DeleteDir(const char* path, TF_Status* status);
/* Removes all that it can, without following links, and writes to the caller's counters how much
 * is left. */
TF_CAPI_EXPORT void TF_DeleteRecursively(const char* path, int64_t* files_left,
                                         int64_t* directories_left, TF_Status* status);
/* Writes to the caller's struct. */
TF_CAPI_EXPORT void TF_FileStat(const char* path, TF_FileStatistics* statistics, TF_Status* status);
/* Fails on a directory. Borrows its arguments. */
TF_CAPI_EXPORT void TF_DeleteFile(const char* path, TF_Status* status);

/* Creates or empties the file. The caller passes `*file` to TF_CloseWritableFile. */
TF_CAPI_EXPORT void TF_NewWritableFile(const char* path, TF_WritableFileHandle** file,
                                       TF_Status* status);
/* Frees the handle, even if closing fails. */
TF_CAPI_EXPORT void TF_CloseWritableFile(TF_WritableFileHandle* file, TF_Status* status);
/* Makes what was appended durable. The handle stays the caller's. */
TF_CAPI_EXPORT void TF_SyncWritableFile(TF_WritableFileHandle* file, TF_Status* status);
/* Makes what was appended visible to readers. The handle stays the caller's. */
TF_CAPI_EXPORT void TF_FlushWritableFile(TF_WritableFileHandle* file, TF_Status* status);
/* Copies the bytes. */
TF_CAPI_EXPORT void TF_AppendWritableFile(TF_WritableFileHandle* file, const char* data,
                                          size_t length, TF_Status* status);

/* Returns false at the end. `*next` is borrowed from the stream. */
TF_CAPI_EXPORT bool TF_StringStreamNext(TF_StringStream* stream, const char** next);
/* Frees the stream. */
TF_CAPI_EXPORT void TF_StringStreamDone(TF_StringStream* stream);
/* The names in a directory; none on failure. The caller passes the stream to TF_StringStreamDone.
 */
TF_CAPI_EXPORT TF_StringStream* TF_GetChildren(const char* path, TF_Status* status);
/* The caller passes the stream to TF_StringStreamDone. */
TF_CAPI_EXPORT TF_StringStream* TF_GetLocalTempDirectories(void);
/* The path of a new, empty file, which the caller passes to free(). Null on failure. */
TF_CAPI_EXPORT char* TF_GetTempFileName(const char* extension);

/* The time since the Unix epoch. Nothing to free. */
TF_CAPI_EXPORT uint64_t TF_NowNanos(void);
TF_CAPI_EXPORT uint64_t TF_NowMicros(void);
TF_CAPI_EXPORT uint64_t TF_NowSeconds(void);

/* Writes to the caller's struct. */
TF_CAPI_EXPORT void TF_DefaultThreadOptions(TF_ThreadOptions* options);
/* The caller passes the thread to TF_JoinThread. Null if it could not be started. */
TF_CAPI_EXPORT TF_Thread* TF_StartThread(const TF_ThreadOptions* options, const char* name,
                                         void (*work)(void*), void* argument);
/* Waits for the thread, and frees it. */
TF_CAPI_EXPORT void TF_JoinThread(TF_Thread* thread);

/* The handle is dlopen's. The library stays loaded unless the caller closes it. */
TF_CAPI_EXPORT void* TF_LoadSharedLibrary(const char* path, TF_Status* status);
/* Borrowed from the library. */
TF_CAPI_EXPORT void* TF_GetSymbolFromLibrary(void* library, const char* symbol, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif
