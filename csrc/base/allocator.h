// Host memory for tensors and scratch space.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace tfcore {

inline constexpr size_t kAlignment = 64;

// Returns uninitialised memory aligned to kAlignment, or throws kResourceExhausted. Large blocks
// are recycled, because fresh pages cost a fault each, which can outweigh the kernel filling them.
void* Allocate(size_t bytes);
// `bytes` is what was passed to Allocate.
void Deallocate(void* pointer, size_t bytes) noexcept;
// Hands recycled blocks back to the system.
void TrimAllocator();

// Throws kResourceExhausted if the product is negative or overflows.
size_t ArrayBytes(int64_t count, size_t element_size);

// An owned, aligned, uninitialised array of a trivial type.
template <typename T>
class AlignedArray {
 public:
  AlignedArray() = default;
  explicit AlignedArray(int64_t count)
      : bytes_(ArrayBytes(count, sizeof(T))), data_(static_cast<T*>(Allocate(bytes_))) {}
  AlignedArray(AlignedArray&& other) noexcept
      : bytes_(std::exchange(other.bytes_, 0)), data_(std::exchange(other.data_, nullptr)) {}
  AlignedArray& operator=(AlignedArray&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(data_, other.data_);
    return *this;
  }
  ~AlignedArray() { Deallocate(data_, bytes_); }

  T* data() const { return data_; }
  int64_t size() const { return static_cast<int64_t>(bytes_ / sizeof(T)); }
  T& operator[](int64_t index) const { return data_[index]; }

 private:
  size_t bytes_ = 0;
  T* data_ = nullptr;
};

}  // namespace tfcore
