// Sharing tensors through DLPack. The structs have the layout that its standard gives them.
#pragma once

#include "core/tensor.h"

namespace tfcore::dlpack {

inline constexpr int32_t kHostDevice = 1;

struct Location {
  int32_t type = kHostDevice;
  int32_t index = 0;
};

// DLTensor.
struct View {
  void* data;
  Location location;
  int32_t rank;
  uint8_t type_code;
  uint8_t bits;
  uint16_t lanes;
  int64_t* dims;
  int64_t* strides;  // in elements; null if dense and row-major
  uint64_t byte_offset;
};

// DLManagedTensor.
struct Managed {
  View view;
  void* owner;
  void (*deleter)(Managed* self);
};

// DLManagedTensorVersioned, from version 1.0 on.
struct Versioned {
  static constexpr uint64_t kReadOnly = 1;
  static constexpr uint64_t kCopied = 2;

  uint32_t major;
  uint32_t minor;
  void* owner;
  void (*deleter)(Versioned* self);
  uint64_t flags;
  View view;
};

// A tensor on a device is copied to the host. Throws kInvalidArgument on a dtype that DLPack lacks.
Managed* Export(const Tensor& tensor);
Versioned* ExportVersioned(const Tensor& tensor, uint64_t flags);

// Shares the memory if it is dense, row-major and aligned, and else copies it. Calls
// `release(owner)` once it is done with the memory, unless it throws.
Tensor Import(const View& view, void (*release)(void* owner), void* owner);

// Calls the deleter of a Managed or a Versioned.
template <typename Holder>
void Release(void* erased) {
  auto* holder = static_cast<Holder*>(erased);
  if (holder && holder->deleter) holder->deleter(holder);
}

}  // namespace tfcore::dlpack
