/* A profiler plugin: adds a plane, /device:EXAMPLE:0, whose one event spans the profile and notes
 * the page faults that the process had meanwhile. A real one would read its device's counters. */
#define _POSIX_C_SOURCE 200809L
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "tensorflow/c/experimental/pluggable_profiler/pluggable_profiler.h"

typedef struct {
  uint64_t nanoseconds, page_faults;
} Reading;

static Reading first, last;

static void Read(Reading* reading, TF_Status* status) {
  struct timespec now;
  struct rusage usage;
  if (clock_gettime(CLOCK_REALTIME, &now) != 0 || getrusage(RUSAGE_SELF, &usage) != 0) {
    TF_SetStatus(status, TF_UNAVAILABLE, "cannot read the clock or the counters");
    return;
  }
  reading->nanoseconds = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
  reading->page_faults = (uint64_t)(usage.ru_minflt + usage.ru_majflt);
}

static void Start(const TP_Profiler* profiler, TF_Status* status) {
  (void)profiler;
  Read(&first, status);
}

static void Stop(const TP_Profiler* profiler, TF_Status* status) {
  (void)profiler;
  Read(&last, status);
}

/* Just enough of protobuf's wire format for the small messages below. */
typedef struct {
  uint8_t bytes[1024];
  size_t size;
} Message;

static void PutVarint(Message* message, uint64_t value) {
  for (; value >= 128; value >>= 7) message->bytes[message->size++] = (uint8_t)(value | 128);
  message->bytes[message->size++] = (uint8_t)value;
}

static void PutInteger(Message* message, int field, uint64_t value) {
  PutVarint(message, (uint64_t)field << 3);
  PutVarint(message, value);
}

static void PutBytes(Message* message, int field, const void* bytes, size_t size) {
  PutVarint(message, (uint64_t)field << 3 | 2);
  PutVarint(message, size);
  memcpy(message->bytes + message->size, bytes, size);
  message->size += size;
}

static void PutText(Message* message, int field, const char* text) {
  PutBytes(message, field, text, strlen(text));
}

static void PutMessage(Message* message, int field, const Message* inner) {
  PutBytes(message, field, inner->bytes, inner->size);
}

/* Events and stats have numbers for names, which two maps of the plane explain. */
static void PutName(Message* plane, int map_field, uint64_t id, const char* name) {
  Message metadata = {0}, entry = {0};
  PutInteger(&metadata, 1, id);
  PutText(&metadata, 2, name);
  PutInteger(&entry, 1, id);
  PutMessage(&entry, 2, &metadata);
  PutMessage(plane, map_field, &entry);
}

static void Collect(const TP_Profiler* profiler, uint8_t* buffer, size_t* size, TF_Status* status) {
  (void)profiler;
  (void)status;
  Message stat = {0}, event = {0}, line = {0}, plane = {0}, space = {0};
  PutInteger(&stat, 1, 1);                                              /* metadata_id */
  PutInteger(&stat, 3, last.page_faults - first.page_faults);           /* uint64_value */
  PutInteger(&event, 1, 1);                                             /* metadata_id */
  PutInteger(&event, 3, (last.nanoseconds - first.nanoseconds) * 1000); /* duration_ps */
  PutMessage(&event, 4, &stat);
  PutText(&line, 2, "Counters");
  PutInteger(&line, 3, first.nanoseconds); /* timestamp_ns */
  PutMessage(&line, 4, &event);
  PutText(&plane, 2, "/device:EXAMPLE:0");
  PutMessage(&plane, 3, &line);
  PutName(&plane, 4, 1, "ExampleSession");
  PutName(&plane, 5, 1, "page_faults");
  PutMessage(&space, 1, &plane);
  /* The first call asks only for the size. */
  if (buffer && *size >= space.size) memcpy(buffer, space.bytes, space.size);
  *size = space.size;
}

/* Nothing was allocated. tfcore does without these two, but TensorFlow wants them. */
static void DestroyProfiler(TP_Profiler* profiler) { (void)profiler; }
static void DestroyFunctions(TP_ProfilerFns* functions) { (void)functions; }

void TF_InitProfiler(TF_ProfilerRegistrationParams* params, TF_Status* status) {
  params->struct_size = TF_PROFILER_REGISTRATION_PARAMS_STRUCT_SIZE;
  *params->profiler =
      (TP_Profiler){.struct_size = TP_PROFILER_STRUCT_SIZE, .device_type = "EXAMPLE"};
  *params->profiler_fns = (TP_ProfilerFns){.struct_size = TP_PROFILER_FNS_STRUCT_SIZE,
                                           .start = Start,
                                           .stop = Stop,
                                           .collect_data_xspace = Collect};
  params->destroy_profiler = DestroyProfiler;
  params->destroy_profiler_fns = DestroyFunctions;
  TF_SetStatus(status, TF_OK, "");
}
