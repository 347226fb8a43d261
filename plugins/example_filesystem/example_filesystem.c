/* A filesystem plugin: the scheme example://, whose files are kept in memory. It supplies only the
 * basic operations, and the runtime makes copy, rename, glob, makedirs and rmtree out of them. */
#define _POSIX_C_SOURCE 200809L

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tensorflow/c/tf_status.h"
/* TensorFlow's own copy of the next header is not C without this. */
#define constexpr static const
#include "tensorflow/c/experimental/filesystem/filesystem_interface.h"
#undef constexpr

/* Paths arrive as "/a/b": the runtime drops the scheme and the host, and tidies the rest. */
typedef struct Entry {
  char* path;
  bool is_directory;
  char* data;
  size_t size;
  time_t changed;
  int users; /* the list, and each open file */
  struct Entry* next;
} Entry;

/* Any thread may call, so all entries are guarded by this. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Entry root = {.path = "/", .is_directory = true, .users = 1};

static void Begin(TF_Status* status) {
  TF_SetStatus(status, TF_OK, "");
  pthread_mutex_lock(&mutex);
}

static void End(void) { pthread_mutex_unlock(&mutex); }

static Entry* Refuse(TF_Status* status, TF_Code code, const char* message) {
  TF_SetStatus(status, code, message);
  return NULL;
}

static bool IsChildOf(const char* path, const Entry* directory) {
  const size_t length = directory == &root ? 0 : strlen(directory->path);
  return strncmp(path, directory->path, length) == 0 && path[length] == '/' &&
         path[length + 1] != '\0' && strchr(path + length + 1, '/') == NULL;
}

static Entry* Find(const char* path) {
  Entry* entry = &root;
  while (entry != NULL && strcmp(entry->path, path) != 0) entry = entry->next;
  return entry;
}

static Entry* FindOfKind(const char* path, bool is_directory, TF_Status* status) {
  Entry* entry = Find(path);
  if (entry == NULL) return Refuse(status, TF_NOT_FOUND, "No such file or directory");
  if (entry->is_directory == is_directory) return entry;
  return Refuse(status, TF_FAILED_PRECONDITION, is_directory ? "Is a file" : "Is a directory");
}

static Entry* Add(const char* path, bool is_directory, TF_Status* status) {
  const Entry* parent = &root;
  while (parent != NULL && !IsChildOf(path, parent)) parent = parent->next;
  if (parent == NULL) return Refuse(status, TF_NOT_FOUND, "No such directory");
  if (!parent->is_directory) return Refuse(status, TF_FAILED_PRECONDITION, "Not a directory");
  Entry* entry = malloc(sizeof *entry);
  char* copy = strdup(path);
  if (entry == NULL || copy == NULL) {
    free(entry);
    free(copy);
    return Refuse(status, TF_RESOURCE_EXHAUSTED, "Out of memory");
  }
  *entry = (Entry){copy, is_directory, NULL, 0, time(NULL), 1, root.next};
  root.next = entry;
  return entry;
}

static void Release(Entry* entry) {
  if (--entry->users > 0) return;
  free(entry->path);
  free(entry->data);
  free(entry);
}

static void Unlink(Entry* entry) {
  Entry* before = &root;
  while (before->next != entry) before = before->next;
  before->next = entry->next;
  Release(entry);
}

/* Open files. Each points at its Entry. */

static void CloseEntry(Entry* entry) {
  pthread_mutex_lock(&mutex);
  Release(entry);
  pthread_mutex_unlock(&mutex);
}

static void CleanUpReader(TF_RandomAccessFile* file) { CloseEntry(file->plugin_file); }

static void CleanUpWriter(TF_WritableFile* file) { CloseEntry(file->plugin_file); }

static int64_t Read(const TF_RandomAccessFile* file, uint64_t offset, size_t n, char* buffer,
                    TF_Status* status) {
  const Entry* entry = file->plugin_file;
  Begin(status);
  const size_t left = offset < entry->size ? entry->size - offset : 0;
  const size_t count = left < n ? left : n;
  if (count > 0) memcpy(buffer, entry->data + offset, count);
  if (count < n) Refuse(status, TF_OUT_OF_RANGE, "End of file");
  End();
  return (int64_t)count;
}

static void Append(const TF_WritableFile* file, const char* buffer, size_t n, TF_Status* status) {
  Entry* entry = file->plugin_file;
  Begin(status);
  char* grown = realloc(entry->data, entry->size + n + 1);
  if (grown == NULL) {
    Refuse(status, TF_RESOURCE_EXHAUSTED, "Out of memory");
  } else {
    memcpy(grown + entry->size, buffer, n);
    entry->data = grown;
    entry->size += n;
    entry->changed = time(NULL);
  }
  End();
}

static int64_t Tell(const TF_WritableFile* file, TF_Status* status) {
  Begin(status);
  const size_t size = ((const Entry*)file->plugin_file)->size;
  End();
  return (int64_t)size;
}

static void Close(const TF_WritableFile* file, TF_Status* status) {
  (void)file;
  TF_SetStatus(status, TF_OK, "");
}

/* The filesystem. One with a connection would keep it in `self->plugin_filesystem`. */

static void Init(TF_Filesystem* self, TF_Status* status) {
  (void)self;
  TF_SetStatus(status, TF_OK, "");
}

static void CleanUp(TF_Filesystem* self) { (void)self; }

static Entry* Open(const char* path, bool creates, bool empties, TF_Status* status) {
  Begin(status);
  Entry* entry =
      creates && Find(path) == NULL ? Add(path, false, status) : FindOfKind(path, false, status);
  if (entry != NULL) {
    ++entry->users;
    if (empties) entry->size = 0;
  }
  End();
  return entry;
}

static void OpenForReading(const TF_Filesystem* self, const char* path, TF_RandomAccessFile* file,
                           TF_Status* status) {
  (void)self;
  file->plugin_file = Open(path, false, false, status);
}

static void OpenForWriting(const TF_Filesystem* self, const char* path, TF_WritableFile* file,
                           TF_Status* status) {
  (void)self;
  file->plugin_file = Open(path, true, true, status);
}

static void OpenForAppending(const TF_Filesystem* self, const char* path, TF_WritableFile* file,
                             TF_Status* status) {
  (void)self;
  file->plugin_file = Open(path, true, false, status);
}

static void CreateDirectory(const TF_Filesystem* self, const char* path, TF_Status* status) {
  (void)self;
  Begin(status);
  if (Find(path) != NULL) {
    Refuse(status, TF_ALREADY_EXISTS, "File exists");
  } else {
    Add(path, true, status);
  }
  End();
}

static void DeleteFile(const TF_Filesystem* self, const char* path, TF_Status* status) {
  (void)self;
  Begin(status);
  Entry* entry = FindOfKind(path, false, status);
  if (entry != NULL) Unlink(entry);
  End();
}

static int CountChildren(const Entry* directory) {
  int count = 0;
  for (const Entry* entry = &root; entry != NULL; entry = entry->next) {
    count += IsChildOf(entry->path, directory);
  }
  return count;
}

static void DeleteDirectory(const TF_Filesystem* self, const char* path, TF_Status* status) {
  (void)self;
  Begin(status);
  Entry* entry = FindOfKind(path, true, status);
  if (entry != NULL && CountChildren(entry) > 0) {
    Refuse(status, TF_FAILED_PRECONDITION, "Directory not empty");
  } else if (entry != NULL && entry != &root) {
    Unlink(entry);
  }
  End();
}

static void Stat(const TF_Filesystem* self, const char* path, TF_FileStatistics* stats,
                 TF_Status* status) {
  (void)self;
  Begin(status);
  const Entry* entry = Find(path);
  if (entry == NULL) {
    Refuse(status, TF_NOT_FOUND, "No such file or directory");
  } else {
    stats->length = (int64_t)entry->size;
    stats->mtime_nsec = (int64_t)entry->changed * 1000000000;
    stats->is_directory = entry->is_directory;
  }
  End();
}

static void PathExists(const TF_Filesystem* self, const char* path, TF_Status* status) {
  TF_FileStatistics ignored;
  Stat(self, path, &ignored, status);
}

/* The runtime frees the list and its names with `plugin_memory_free`. */
static int GetChildren(const TF_Filesystem* self, const char* path, char*** names,
                       TF_Status* status) {
  (void)self;
  Begin(status);
  const Entry* directory = FindOfKind(path, true, status);
  *names = directory != NULL ? calloc((size_t)CountChildren(directory) + 1, sizeof **names) : NULL;
  if (directory != NULL && *names == NULL) Refuse(status, TF_RESOURCE_EXHAUSTED, "Out of memory");
  int count = 0;
  for (const Entry* entry = &root; *names != NULL && entry != NULL; entry = entry->next) {
    if (IsChildOf(entry->path, directory)) {
      (*names)[count++] = strdup(strrchr(entry->path, '/') + 1);
    }
  }
  End();
  return *names != NULL ? count : -1;
}

static void* OnHeap(const void* value, size_t size) {
  void* copy = malloc(size);
  return copy != NULL ? memcpy(copy, value, size) : NULL;
}

void TF_InitPlugin(TF_FilesystemPluginInfo* info) {
  const TF_RandomAccessFileOps reader = {.cleanup = CleanUpReader, .read = Read};
  const TF_WritableFileOps writer = {
      .cleanup = CleanUpWriter, .append = Append, .tell = Tell, .close = Close};
  const TF_FilesystemOps filesystem = {
      .init = Init,
      .cleanup = CleanUp,
      .new_random_access_file = OpenForReading,
      .new_writable_file = OpenForWriting,
      .new_appendable_file = OpenForAppending,
      .create_dir = CreateDirectory,
      .delete_file = DeleteFile,
      .delete_dir = DeleteDirectory,
      .path_exists = PathExists,
      .stat = Stat,
      .get_children = GetChildren,
  };
  TF_FilesystemPluginOps scheme = {
      .scheme = strdup("example"),
      .filesystem_ops = OnHeap(&filesystem, sizeof filesystem),
      .random_access_file_ops = OnHeap(&reader, sizeof reader),
      .writable_file_ops = OnHeap(&writer, sizeof writer),
  };
  TF_SetFilesystemVersionMetadata(&scheme);
  info->num_schemes = 1;
  info->ops = OnHeap(&scheme, sizeof scheme);
  info->plugin_memory_allocate = malloc;
  info->plugin_memory_free = free;
}
