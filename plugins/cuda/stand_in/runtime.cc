// CUDA's runtime.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "stand_in.h"

struct StandInStream {
  int device;
  std::vector<std::function<void()>> queue = {};
  uint64_t done = 0;
};

struct StandInEvent {
  int device;
  cudaStream_t stream = nullptr;
  uint64_t position = 0;
};

namespace {

constexpr size_t kArenaBytes = size_t{16} << 30, kCardBytes = size_t{1} << 30, kPage = 4096;
constexpr size_t kLongestQueue = 512;
constexpr int kPinned = -1;

struct Block {
  size_t bytes;
  int owner;  // a device, or kPinned
};

std::recursive_mutex mutex;
thread_local int current_device = -1;  // unlike CUDA's, which starts as 0
const int first_process = getpid();
// Addresses are never reused, and they outlive the static objects of any library.
char* const arena = static_cast<char*>(
    mmap(nullptr, kArenaBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
size_t arena_used = 0;
auto& blocks = *new std::map<const char*, Block>;

int Setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text ? std::atoi(text) : otherwise;
}

bool Lies(const void* memory, size_t bytes, int owner) {
  const std::lock_guard lock(mutex);
  auto block = blocks.upper_bound(static_cast<const char*>(memory));
  if (block == blocks.begin()) return false;
  --block;
  return block->second.owner == owner &&
         static_cast<const char*>(memory) + bytes <= block->first + block->second.bytes;
}

size_t BytesInUse() {
  size_t total = 0;
  for (const auto& [start, block] : blocks)
    total += block.owner == current_device ? block.bytes : 0;
  return total;
}

void Drain(cudaStream_t stream) {
  const std::lock_guard lock(mutex);
  if (stream->queue.empty()) return;
  mprotect(arena, arena_used, PROT_READ | PROT_WRITE);
  for (const auto& work : stream->queue) work();
  mprotect(arena, arena_used, PROT_NONE);
  stream->done += stream->queue.size();
  stream->queue.clear();
}

cudaError_t Queue(cudaStream_t stream, std::function<void()> work) {
  return stand_in::Enqueue(stream, std::move(work)) ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

}  // namespace

bool stand_in::IsOnDevice(const void* memory, size_t bytes) {
  return Lies(memory, bytes, current_device);
}

bool stand_in::Enqueue(cudaStream_t stream, std::function<void()> work) {
  if (!stream || stream->device != current_device) return false;
  const std::lock_guard lock(mutex);
  if (stream->queue.size() == kLongestQueue) Drain(stream);
  stream->queue.push_back(std::move(work));
  return true;
}

const char* cudaGetErrorString(cudaError_t error) {
  constexpr const char* kTexts[] = {"no error",  "invalid argument", "out of memory", "not started",
                                    "no device", "invalid handle",   "not ready"};
  return kTexts[error];
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = Setting("STAND_IN_DRIVER", CUDART_VERSION);
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = Setting("STAND_IN_CARDS", 2);
  return *count > 0 ? cudaSuccess : *count == 0 ? cudaErrorNoDevice : cudaErrorInitializationError;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  const int architecture = Setting("STAND_IN_ARCHITECTURE", 80);
  *properties = {"Stand-in", architecture / 10, architecture % 10};
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  if (getpid() != first_process) return cudaErrorInitializationError;
  current_device = device;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  const std::lock_guard lock(mutex);
  const size_t taken = (bytes / kPage + 1) * kPage;
  if (bytes > kCardBytes - BytesInUse() || taken > kArenaBytes - arena_used)
    return cudaErrorMemoryAllocation;
  char* start = arena + arena_used;
  arena_used += taken;
  mprotect(start, taken, PROT_READ | PROT_WRITE);
  std::memset(start, 0xff, taken);
  mprotect(start, taken, PROT_NONE);
  blocks[start] = {bytes, current_device};
  *memory = start;
  return cudaSuccess;
}

cudaError_t cudaFree(void* memory) {
  const std::lock_guard lock(mutex);
  const auto block = blocks.find(static_cast<char*>(memory));
  if (block == blocks.end()) return cudaErrorInvalidValue;
  madvise(memory, block->second.bytes, MADV_DONTNEED);
  blocks.erase(block);
  return cudaSuccess;
}

cudaError_t cudaHostAlloc(void** memory, size_t bytes, unsigned) {
  const std::lock_guard lock(mutex);
  *memory = std::malloc(bytes);
  if (!*memory) return cudaErrorMemoryAllocation;
  blocks[static_cast<char*>(*memory)] = {bytes, kPinned};
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* memory) {
  const std::lock_guard lock(mutex);
  if (blocks.erase(static_cast<char*>(memory)) == 0) return cudaErrorInvalidValue;
  std::free(memory);
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* unused, size_t* total) {
  const std::lock_guard lock(mutex);
  *total = kCardBytes;
  *unused = kCardBytes - BytesInUse();
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (!Lies(to, bytes, kind == cudaMemcpyDeviceToHost ? kPinned : current_device) ||
      !Lies(from, bytes, kind == cudaMemcpyHostToDevice ? kPinned : current_device))
    return cudaErrorInvalidValue;
  return Queue(stream, [=] { std::memcpy(to, from, bytes); });
}

cudaError_t cudaMemsetAsync(void* memory, int byte, size_t bytes, cudaStream_t stream) {
  if (!stand_in::IsOnDevice(memory, bytes)) return cudaErrorInvalidValue;
  return Queue(stream, [=] { std::memset(memory, byte, bytes); });
}

cudaError_t standInLaunch(cudaStream_t stream, int64_t count, void (*call)(const void*, int64_t),
                          const void* body, size_t body_bytes) {
  if (count <= 0) return cudaErrorInvalidValue;
  const char* bytes = static_cast<const char*>(body);
  return Queue(stream, [=, copy = std::vector<char>(bytes, bytes + body_bytes)] {
    for (int64_t i = count - 1; i >= 0; --i) call(copy.data(), i);
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  *stream = new StandInStream{current_device};
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  Drain(stream);
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  *event = new StandInEvent{current_device};
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const std::lock_guard lock(mutex);
  if (event->device != stream->device) return cudaErrorInvalidResourceHandle;
  event->stream = stream;
  event->position = stream->done + stream->queue.size();
  return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  const std::lock_guard lock(mutex);
  return event->stream && event->stream->done < event->position ? cudaErrorNotReady : cudaSuccess;
}
