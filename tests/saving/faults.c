// Preloaded, this breaks the calls that change files, at a chosen one. See broken_saves.py.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// Set through ctypes.
int calls_left = -1;  // before the fault; negative for never
int fills_disk;       // and does not kill
int has_no_links;
int log_descriptor = -1;

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int Refuse(int number) {
  errno = number;
  return -1;
}

// Whether the call fails. A full disk stays full.
static int Fails(int needs_space) {
  if (calls_left < 0 || (fills_disk && !needs_space)) return 0;
  if (calls_left > 0) return calls_left--, 0;
  if (!fills_disk) raise(SIGKILL);
  return 1;
}

static void Log(const char* event, const struct stat* info) {
  char line[64];
  const int size = snprintf(line, sizeof line, "%s %lu\n", event, (unsigned long)info->st_ino);
  if (log_descriptor >= 0) REAL(write)(log_descriptor, line, size);
}

static int Named(const char* path, int result) {
  char copy[4096];
  struct stat info;
  snprintf(copy, sizeof copy, "%s", path);
  if (result == 0 && lstat(path, &info) == 0 && !S_ISLNK(info.st_mode)) Log("named", &info);
  if (result == 0 && stat(dirname(copy), &info) == 0) Log("changed", &info);
  return result;
}

ssize_t write(int descriptor, const void* data, size_t size) {
  struct stat info;
  if (descriptor > 2 && fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode)) {
    if (calls_left == 0) REAL(write)(descriptor, data, size / 2);
    if (Fails(1)) return Refuse(ENOSPC);
    Log("changed", &info);
  }
  return REAL(write)(descriptor, data, size);
}

// Only logged, since a kill loses nothing that the kernel has.
int fsync(int descriptor) {
  struct stat info;
  if (fstat(descriptor, &info) != 0) return -1;
  if (Fails(S_ISREG(info.st_mode))) return Refuse(ENOSPC);
  Log("synced", &info);
  return 0;
}

int rename(const char* from, const char* to) {
  return Fails(access(to, F_OK) != 0) ? Refuse(ENOSPC) : Named(to, REAL(rename)(from, to));
}

int mkdir(const char* path, mode_t mode) {
  return Fails(1) ? Refuse(ENOSPC) : Named(path, REAL(mkdir)(path, mode));
}

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) {
  if (has_no_links) return Refuse(EPERM);
  if (Fails(1)) return Refuse(ENOSPC);
  return Named(to, REAL(linkat)(from_folder, from, to_folder, to, flags));
}

int link(const char* from, const char* to) { return linkat(AT_FDCWD, from, AT_FDCWD, to, 0); }

int symlink(const char* target, const char* path) {
  if (has_no_links) return Refuse(EPERM);
  return Fails(1) ? Refuse(ENOSPC) : Named(path, REAL(symlink)(target, path));
}

int unlink(const char* path) { return Fails(0), REAL(unlink)(path); }

int rmdir(const char* path) { return Fails(0), REAL(rmdir)(path); }
