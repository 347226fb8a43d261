/* env.h and logging. */
#include <time.h>
#include <unistd.h>

#include "graphs.h"
#include "tensorflow/c/env.h"

TEST(files) {
  TF_CreateDir("folder", status);
  CHECK_OK(status);
  TF_CreateDir("folder", status);
  CHECK_CODE(status, TF_ALREADY_EXISTS);
  TF_WritableFileHandle* file;
  TF_NewWritableFile("absent/file", &file, status);
  CHECK_CODE(status, TF_NOT_FOUND);
  TF_NewWritableFile("folder/file", &file, status);
  TF_AppendWritableFile(file, BYTES("hello"), status);
  TF_FlushWritableFile(file, status);
  TF_FileStatistics statistics;
  TF_FileStat("folder/file", &statistics, status);
  CHECK(statistics.length == 5 && !statistics.is_directory);
  CHECK(llabs(statistics.mtime_nsec / 1000000000 - time(NULL)) < 600);
  TF_SyncWritableFile(file, status);
  TF_CloseWritableFile(file, status);
  CHECK_OK(status);

  const char* name;
  TF_StringStream* children = TF_GetChildren("folder", status);
  CHECK(TF_StringStreamNext(children, &name) && strcmp(name, "file") == 0);
  CHECK(!TF_StringStreamNext(children, &name) && !name);
  TF_StringStreamDone(children);
  TF_DeleteDir("folder", status);
  CHECK_CODE(status, TF_FAILED_PRECONDITION);
  int64_t files_left = -1, folders_left = -1;
  TF_DeleteRecursively("folder", &files_left, &folders_left, status);
  CHECK(files_left == 0 && folders_left == 0);
  TF_DeleteRecursively("folder", &files_left, &folders_left, status);
  CHECK_CODE(status, TF_NOT_FOUND);
  CHECK(files_left == 0 && folders_left == 1);
  TF_FileStat("folder", &statistics, status);
  CHECK_CODE(status, TF_NOT_FOUND);
  TF_StringStreamDone(TF_GetChildren("folder", status));
  CHECK_CODE(status, TF_NOT_FOUND);
}

TEST(temporary_files) {
  const char* folder;
  TF_StringStream* folders = TF_GetLocalTempDirectories();
  CHECK(TF_StringStreamNext(folders, &folder));
  char *first = TF_GetTempFileName("txt"), *second = TF_GetTempFileName("txt");
  CHECK(strcmp(first, second) != 0 && strstr(first, folder) == first && strstr(first, ".txt"));
  TF_DeleteFile(first, status);
  CHECK_OK(status);
  TF_DeleteFile(second, status);
  TF_DeleteFile(second, status);
  CHECK_CODE(status, TF_NOT_FOUND);
  free(first);
  free(second);
  TF_StringStreamDone(folders);
}

static void set_flag(void* flag) { *(int*)flag = 1; }

TEST(clocks_and_threads) {
  const uint64_t seconds = TF_NowSeconds(), micros = TF_NowMicros();
  CHECK(llabs((long long)seconds - time(NULL)) < 600);
  CHECK(micros / 1000000 >= seconds && TF_NowNanos() / 1000 >= micros);
  TF_ThreadOptions options;
  TF_DefaultThreadOptions(&options);
  CHECK(options.stack_size == 0 && options.numa_node == -1);
  int flag = 0;
  TF_JoinThread(TF_StartThread(&options, "worker", set_flag, &flag));
  CHECK(flag && TF_PickUnusedPortOrDie() > 0);
}

TEST(libraries) {
  CHECK(!TF_LoadSharedLibrary("./absent.so", status));
  CHECK_CODE(status, TF_NOT_FOUND);
#ifdef __GLIBC__
  void* library = TF_LoadSharedLibrary("libm.so.6", status);
  double (*root)(double);
  *(void**)&root = TF_GetSymbolFromLibrary(library, "sqrt", status);
  CHECK(root(9) == 3 && !TF_GetSymbolFromLibrary(library, "absent", status));
  CHECK_CODE(status, TF_NOT_FOUND);
#endif
}

static char heard[64];
static void hear(const char* text) { strcat(heard, text); }

TEST(log_listener) {
  TF_RegisterLogListener(hear);
  TF_Graph* g = TF_NewGraph();
  TF_Tensor* text = TF_AllocateTensor(TF_STRING, NULL, 0, sizeof(TF_TString));
  TF_StringInit(TF_TensorData(text));
  TF_StringCopy(TF_TensorData(text), BYTES("hello"));
  const TF_Operation* print = OP(g, "PrintV2", constant(g, NULL, text)).oper;
  TF_Session* session = new_session(g);
  TF_SessionRun(session, NULL, NULL, NULL, 0, NULL, NULL, 0, &print, 1, NULL, status);
  CHECK_TEXT(heard, "hello\n");
  end_session(session);
  TF_DeleteGraph(g);
}

#if ON_TFCORE /* TensorFlow's library lacks these functions, and has a server. */
#include "tensorflow/c/logging.h"

TEST(logging) {
  FILE* log = tmpfile();
  const int screen = dup(2);
  dup2(fileno(log), 2);
  setenv("TF_CPP_MIN_LOG_LEVEL", "1", 1);
  TF_Log(TF_INFO, "hidden");
  TF_Log(TF_FATAL, "%s %.1f", "shown", 1.5);
  setenv("TF_CPP_MIN_LOG_LEVEL", "0", 1);
  setenv("TF_CPP_MAX_VLOG_LEVEL", "1", 1);
  TF_VLog(1, "verbose %d", 1);
  TF_VLog(2, "verbose %d", 2);
  TF_DVLog(2, "verbose %d", 2);
  dup2(screen, 2);
  char text[128] = "";
  rewind(log);
  CHECK(fread(text, 1, sizeof text - 1, log) > 0);
  CHECK_TEXT(text, "tfcore: fatal error: shown 1.5\ntfcore: verbose 1\n");
  fclose(log);
  close(screen);
}

TEST(no_server) {
  CHECK(!TF_NewServer("", 0, status));
  CHECK_CODE(status, TF_UNIMPLEMENTED);
}
#endif
