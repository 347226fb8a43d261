/* What a filesystem knows of a path. */
#ifndef TFCORE_TF_FILE_STATISTICS_H_
#define TFCORE_TF_FILE_STATISTICS_H_

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TF_FileStatistics {
  int64_t length;     /* in bytes */
  int64_t mtime_nsec; /* the last change, since the Unix epoch */
  bool is_directory;
} TF_FileStatistics;

#ifdef __cplusplus
}
#endif

#endif
