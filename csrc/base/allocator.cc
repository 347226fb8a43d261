#include "base/allocator.h"

#include <bit>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "base/error.h"
#include "base/mutex.h"
#include "base/platform/platform.h"

namespace tfcore {
namespace {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kSanitized = true;  // Recycling and padding would hide bugs from the sanitizer.
#else
constexpr bool kSanitized = false;
#endif

constexpr size_t kSmallestRecycled = size_t{64} << 10;
constexpr size_t kMostRecycledBytes = size_t{256} << 20;
constexpr size_t kMostRecycledBlocks = 128;
constexpr size_t kLargestRequest = size_t{1} << 46;

// Rounds up to one of four sizes per power of two, so that similar requests share blocks. Pages
// past the request are never touched, and so cost nothing.
size_t BlockSize(size_t bytes) {
  const size_t step = std::bit_floor(bytes) / 4;
  return (bytes + step - 1) / step * step;
}

class BlockCache {
 public:
  BlockCache() {
    blocks_.reserve(kMostRecycledBlocks + 1);
    platform::AroundFork([] { Get().mutex_.lock(); }, [] { Get().mutex_.unlock(); },
                         [] { Get().mutex_.unlock(); });
  }

  // Never destroyed: tensors may outlive static destructors.
  static BlockCache& Get() {
    static auto* cache = new BlockCache;
    return *cache;
  }

  // Prefers the block that this thread freed last, which is the likeliest to be in its core's
  // cache.
  void* Take(size_t size) {
    const void* const self = ThisThread();
    Lock lock(mutex_);
    auto chosen = blocks_.end();
    for (auto block = blocks_.end(); block != blocks_.begin();) {
      if ((--block)->size != size) continue;
      if (chosen == blocks_.end() || block->thread == self) chosen = block;
      if (block->thread == self) break;
    }
    if (chosen == blocks_.end()) return nullptr;
    void* pointer = chosen->pointer;
    blocks_.erase(chosen);
    bytes_ -= size;
    return pointer;
  }

  void Put(void* pointer, size_t size) {
    if (size > kMostRecycledBytes) return platform::UnmapPages(pointer, size);
    Lock lock(mutex_);
    blocks_.push_back({pointer, size, ThisThread()});
    bytes_ += size;
    while (bytes_ > kMostRecycledBytes || blocks_.size() > kMostRecycledBlocks) DropOldest();
  }

  void Clear() {
    Lock lock(mutex_);
    while (!blocks_.empty()) DropOldest();
  }

 private:
  struct Block {
    void* pointer;
    size_t size;
    const void* thread;  // that freed it
  };

  static const void* ThisThread() {
    static thread_local char marker;
    return &marker;
  }

  void DropOldest() {
    platform::UnmapPages(blocks_.front().pointer, blocks_.front().size);
    bytes_ -= blocks_.front().size;
    blocks_.erase(blocks_.begin());
  }

  Mutex mutex_;
  std::vector<Block> blocks_;
  size_t bytes_ = 0;
};

// Aligns by hand, with the offset in the byte before: posix_memalign bypasses malloc's fast path.
void* AllocateSmall(size_t bytes) {
  auto* raw = static_cast<unsigned char*>(std::malloc(bytes + kAlignment));
  if (!raw) return nullptr;
  const size_t offset = kAlignment - reinterpret_cast<uintptr_t>(raw) % kAlignment;
  raw[offset - 1] = static_cast<unsigned char>(offset);
  return raw + offset;
}

void* AllocateLarge(size_t bytes) {
  const size_t size = BlockSize(bytes);
  if (void* recycled = BlockCache::Get().Take(size)) return recycled;
  if (void* fresh = platform::MapPages(size)) return fresh;
  BlockCache::Get().Clear();
  return platform::MapPages(size);
}

}  // namespace

void* Allocate(size_t bytes) {
  void* pointer = nullptr;
  if (bytes <= kLargestRequest) {
    if (kSanitized) {
      if (posix_memalign(&pointer, kAlignment, bytes ? bytes : 1) != 0) pointer = nullptr;
    } else {
      pointer = bytes < kSmallestRecycled ? AllocateSmall(bytes) : AllocateLarge(bytes);
    }
  }
  if (!pointer) Fail(Code::kResourceExhausted, "out of memory: cannot allocate ", bytes, " bytes");
  return pointer;
}

void Deallocate(void* pointer, size_t bytes) noexcept {
  if (!pointer) return;
  if (kSanitized) {
    std::free(pointer);
  } else if (bytes < kSmallestRecycled) {
    auto* aligned = static_cast<unsigned char*>(pointer);
    std::free(aligned - aligned[-1]);
  } else {
    BlockCache::Get().Put(pointer, BlockSize(bytes));
  }
}

void TrimAllocator() { BlockCache::Get().Clear(); }

size_t ArrayBytes(int64_t count, size_t element_size) {
  size_t bytes = 0;
  if (count < 0 || __builtin_mul_overflow(static_cast<size_t>(count), element_size, &bytes) ||
      bytes > kLargestRequest) {
    Fail(Code::kResourceExhausted, "out of memory: cannot allocate ", count, " elements of ",
         element_size, " bytes");
  }
  return bytes;
}

}  // namespace tfcore
