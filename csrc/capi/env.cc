// What the C API offers of the system: files, clocks, threads, libraries and logging.
#include "tensorflow/c/env.h"

#include <dlfcn.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <ctime>
#include <memory>

#include "base/logging.h"
#include "capi/internal.h"
#include "fs/files.h"
#include "tensorflow/c/c_api_experimental.h"
#include "tensorflow/c/logging.h"

using namespace tfcore;
using namespace tfcore::capi;

struct TF_WritableFileHandle {
  Ref<fs::WritableFile> file;
};

struct TF_StringStream {
  std::vector<std::string> items;
  size_t next = 0;
};

struct TF_Thread {
  void (*work)(void*);
  void* argument;
  pthread_t thread;
};

namespace {

std::string PathOf(const char* path) {
  TFC_REQUIRE(path, "the path is null");
  return path;
}

int LevelFrom(const char* variable) { return std::atoi(Text(std::getenv(variable)).data()); }

void Log(const char* label, const char* format, va_list arguments) {
  char* text = nullptr;
  if (!format || vasprintf(&text, format, arguments) < 0) return;
  Guard(nullptr, [&] { Warn(StrCat(label, text)); });
  std::free(text);
}

bool IsVerbose(int level) {
  return level <= LevelFrom("TF_CPP_MAX_VLOG_LEVEL") &&
         LevelFrom("TF_CPP_MIN_LOG_LEVEL") <= TF_INFO;
}

void NoServer(TF_Status* status) {
  TF_SetStatus(status, TF_UNIMPLEMENTED, "tfcore has no gRPC server");
}

}  // namespace

void TF_CreateDir(const char* path, TF_Status* status) {
  Guard(status, [&] { fs::MakeDirectory(PathOf(path)); });
}

void TF_DeleteDir(const char* path, TF_Status* status) {
  Guard(status, [&] { fs::RemoveDirectory(PathOf(path)); });
}

void TF_DeleteRecursively(const char* path, int64_t* files_left, int64_t* directories_left,
                          TF_Status* status) {
  fs::Undeleted left;
  Guard(status, [&] { fs::RemoveTree(PathOf(path), &left); });
  if (files_left) *files_left = static_cast<int64_t>(left.files);
  if (directories_left) *directories_left = static_cast<int64_t>(left.directories);
}

void TF_FileStat(const char* path, TF_FileStatistics* statistics, TF_Status* status) {
  Guard(status, [&] {
    const std::optional<fs::FileInfo> info = fs::Stat(PathOf(path));
    if (!info) Fail(Code::kNotFound, path, " does not exist");
    Deref(statistics) = {static_cast<int64_t>(info->size), info->mtime_nsec, info->is_directory};
  });
}

void TF_DeleteFile(const char* path, TF_Status* status) {
  Guard(status, [&] { fs::RemoveFile(PathOf(path)); });
}

void TF_NewWritableFile(const char* path, TF_WritableFileHandle** file, TF_Status* status) {
  Guard(status, [&] {
    Deref(file) = nullptr;
    *file = new TF_WritableFileHandle{fs::OpenForWriting(PathOf(path))};
  });
}

void TF_CloseWritableFile(TF_WritableFileHandle* file, TF_Status* status) {
  Guard(status, [&] { Deref(file).file->Close(); });
  delete file;
}

void TF_SyncWritableFile(TF_WritableFileHandle* file, TF_Status* status) {
  Guard(status, [&] { Deref(file).file->Sync(); });
}

void TF_FlushWritableFile(TF_WritableFileHandle* file, TF_Status* status) {
  Guard(status, [&] { Deref(file).file->Flush(); });
}

void TF_AppendWritableFile(TF_WritableFileHandle* file, const char* data, size_t length,
                           TF_Status* status) {
  Guard(status, [&] { Deref(file).file->Append(BytesOf(data, length)); });
}

bool TF_StringStreamNext(TF_StringStream* stream, const char** next) {
  const bool has_next = stream && stream->next < stream->items.size();
  const char* item = has_next ? stream->items[stream->next++].c_str() : nullptr;
  if (next) *next = item;
  return has_next;
}

void TF_StringStreamDone(TF_StringStream* stream) { delete stream; }

TF_StringStream* TF_GetChildren(const char* path, TF_Status* status) {
  auto* stream = new TF_StringStream;
  Guard(status, [&] { stream->items = fs::ListDirectory(PathOf(path)); });
  return stream;
}

// The first of the usual places that exists, with a slash at its end.
TF_StringStream* TF_GetLocalTempDirectories() {
  const char* const candidates[] = {std::getenv("TEST_TMPDIR"), std::getenv("TMPDIR"),
                                    std::getenv("TMP"), "/tmp"};
  for (const char* path : candidates) {
    if (!path || access(path, F_OK) != 0) continue;
    return new TF_StringStream{{StrCat(path, Text(path).ends_with('/') ? "" : "/")}};
  }
  return new TF_StringStream;
}

char* TF_GetTempFileName(const char* extension) {
  return GuardOrNull(nullptr, [&]() -> char* {
    const std::unique_ptr<TF_StringStream> folders(TF_GetLocalTempDirectories());
    const std::string suffix = Text(extension).empty() ? "" : StrCat('.', extension);
    std::string path = StrCat(folders->items.at(0), "tfcore_XXXXXX", suffix);
    const int file = mkstemps(path.data(), static_cast<int>(suffix.size()));
    return file >= 0 && close(file) == 0 ? NewText(path) : nullptr;
  });
}

uint64_t TF_NowNanos() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

uint64_t TF_NowMicros() { return TF_NowNanos() / 1000; }

uint64_t TF_NowSeconds() { return TF_NowNanos() / 1'000'000'000; }

void TF_DefaultThreadOptions(TF_ThreadOptions* options) {
  if (options) *options = {0, 0, -1};
}

TF_Thread* TF_StartThread(const TF_ThreadOptions* options, const char*, void (*work)(void*),
                          void* argument) {
  pthread_attr_t attributes;
  if (!work || pthread_attr_init(&attributes) != 0) return nullptr;
  if (options && options->stack_size > 0) {
    pthread_attr_setstacksize(&attributes,
                              std::max<size_t>(options->stack_size, PTHREAD_STACK_MIN));
  }
  if (options && options->guard_size > 0)
    pthread_attr_setguardsize(&attributes, options->guard_size);
  auto thread = std::make_unique<TF_Thread>(TF_Thread{work, argument, {}});
  const auto start = [](void* self) -> void* {
    static_cast<TF_Thread*>(self)->work(static_cast<TF_Thread*>(self)->argument);
    return nullptr;
  };
  const bool has_started = pthread_create(&thread->thread, &attributes, start, thread.get()) == 0;
  pthread_attr_destroy(&attributes);
  return has_started ? thread.release() : nullptr;
}

void TF_JoinThread(TF_Thread* thread) {
  if (thread) pthread_join(thread->thread, nullptr);
  delete thread;
}

void* TF_LoadSharedLibrary(const char* path, TF_Status* status) {
  return GuardOrNull(status, [&] {
    void* library = dlopen(PathOf(path).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!library) Fail(Code::kNotFound, Text(dlerror()));
    return library;
  });
}

void* TF_GetSymbolFromLibrary(void* library, const char* symbol, TF_Status* status) {
  return GuardOrNull(status, [&] {
    TFC_REQUIRE(library && symbol, "the library or the symbol's name is null");
    void* address = dlsym(library, symbol);
    if (!address) Fail(Code::kNotFound, "the library has no symbol '", symbol, "'");
    return address;
  });
}

int TF_PickUnusedPortOrDie() {
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  if (probe < 0) return -1;
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  const bool is_bound = bind(probe, generic, size) == 0 && getsockname(probe, generic, &size) == 0;
  close(probe);
  return is_bound ? ntohs(address.sin_port) : -1;
}

void TF_InitMain(const char*, int*, char***) {}

void TF_MakeInternalErrorStatus(TF_Status* status, const char* message) {
  TF_SetStatus(status, TF_INTERNAL, message);
}

void TF_Log(TF_LogLevel level, const char* format, ...) {
  constexpr const char* kLabels[] = {"", "warning: ", "error: ", "fatal error: "};
  if (level < TF_INFO || level > TF_FATAL || level < LevelFrom("TF_CPP_MIN_LOG_LEVEL")) return;
  va_list arguments;
  va_start(arguments, format);
  Log(kLabels[level], format, arguments);
  va_end(arguments);
}

void TF_VLog(int level, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (IsVerbose(level)) Log("", format, arguments);
  va_end(arguments);
}

void TF_DVLog([[maybe_unused]] int level, [[maybe_unused]] const char* format, ...) {
#ifndef NDEBUG
  va_list arguments;
  va_start(arguments, format);
  if (IsVerbose(level)) Log("", format, arguments);
  va_end(arguments);
#endif
}

void TF_RegisterLogListener(void (*listener)(const char*)) {
  if (listener) AddLogListener(listener);
}

TF_Server* TF_NewServer(const void*, size_t, TF_Status* status) {
  NoServer(status);
  return nullptr;
}

void TF_ServerStart(TF_Server*, TF_Status* status) { NoServer(status); }

void TF_ServerStop(TF_Server*, TF_Status* status) { NoServer(status); }

void TF_ServerJoin(TF_Server*, TF_Status* status) { NoServer(status); }

const char* TF_ServerTarget(TF_Server*) { return ""; }

void TF_DeleteServer(TF_Server*) {}
