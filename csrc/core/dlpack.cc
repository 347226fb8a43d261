#include "core/dlpack.h"

#include <cstring>

namespace tfcore::dlpack {
namespace {

enum TypeCode : uint8_t { kInt = 0, kUInt = 1, kFloat = 2, kBFloat = 4, kComplex = 5, kBool = 6 };

constexpr std::pair<TypeCode, TypeSet> kTypesByCode[] = {
    {kInt, kSignedTypes},        {kUInt, kUnsignedTypes},   {kFloat, kFloatTypes | DType::kFloat16},
    {kBFloat, DType::kBFloat16}, {kComplex, kComplexTypes}, {kBool, DType::kBool},
};

TypeCode CodeOf(DType dtype) {
  for (const auto& [code, types] : kTypesByCode) {
    if (types.Has(dtype)) return code;
  }
  Fail(Code::kInvalidArgument, "DLPack cannot hold a tensor of dtype ", dtype);
}

DType TypeOf(const View& view) {
  for (const auto& [code, types] : kTypesByCode) {
    for (int number = 1; number < kNumDTypes && code == view.type_code; ++number) {
      const auto dtype = static_cast<DType>(number);
      if (types.Has(dtype) && SizeOf(dtype) * 8 == view.bits && view.lanes == 1) return dtype;
    }
  }
  Fail(Code::kInvalidArgument, "no dtype matches DLPack's type code ", view.type_code, " with ",
       view.bits, " bits and ", view.lanes, " lanes");
}

// All that an exported tensor needs, in one allocation.
template <typename Holder>
struct Exported {
  Holder holder{};
  Tensor tensor;
  Shape dims;
  Shape strides;
};

template <typename Holder>
Holder* ExportAs(const Tensor& source) {
  const TypeCode code = CodeOf(source.dtype());
  auto* exported = new Exported<Holder>{{}, source.ToHost(), source.shape(), source.shape()};
  uint64_t stride = 1;  // Unsigned: the other dimensions of an empty tensor may overflow it.
  for (int axis = source.rank() - 1; axis >= 0; --axis) {
    exported->strides[axis] = static_cast<int64_t>(stride);
    stride *= source.dim(axis);
  }
  Holder& holder = exported->holder;
  holder.view = {.data = source.size() > 0 ? exported->tensor.data() : nullptr,
                 .rank = source.rank(),
                 .type_code = code,
                 .bits = static_cast<uint8_t>(SizeOf(source.dtype()) * 8),
                 .lanes = 1,
                 .dims = &exported->dims[0],
                 .strides = &exported->strides[0]};
  holder.owner = exported;
  holder.deleter = [](Holder* self) { delete static_cast<Exported<Holder>*>(self->owner); };
  return &holder;
}

class BorrowedBuffer final : public Buffer {
 public:
  BorrowedBuffer(void* data, size_t size, void (*release)(void*), void* owner)
      : Buffer(data, size, false), release_(release), owner_(owner) {}

 private:
  ~BorrowedBuffer() override { release_(owner_); }

  void (*release_)(void*);
  void* owner_;
};

bool IsRowMajor(const View& view) {
  int64_t stride = 1;
  for (int axis = view.rank - 1; view.strides && axis >= 0; --axis) {
    if (view.dims[axis] != 1 && view.strides[axis] != stride) return false;
    stride *= view.dims[axis];
  }
  return true;
}

void Gather(const View& view, int axis, const char* from, char*& to) {
  const int64_t size = view.bits / 8;
  if (axis == view.rank) {
    std::memcpy(to, from, size);
    to += size;
    return;
  }
  for (int64_t i = 0; i < view.dims[axis]; ++i) {
    Gather(view, axis + 1, from + i * view.strides[axis] * size, to);
  }
}

}  // namespace

Managed* Export(const Tensor& tensor) { return ExportAs<Managed>(tensor); }

Versioned* ExportVersioned(const Tensor& tensor, uint64_t flags) {
  Versioned* holder = ExportAs<Versioned>(tensor);
  holder->major = 1;
  holder->flags = flags;
  return holder;
}

Tensor Import(const View& view, void (*release)(void*), void* owner) {
  constexpr int32_t kPinnedHostDevice = 3;
  TFC_REQUIRE(view.location.type == kHostDevice || view.location.type == kPinnedHostDevice,
              "the DLPack tensor is on a device of type ", view.location.type,
              "; move it to the CPU first");
  const DType dtype = TypeOf(view);
  TFC_REQUIRE(view.rank == 0 || (view.rank > 0 && view.dims), "the DLPack tensor has no shape");
  const Shape shape(std::span<const int64_t>(view.dims, view.rank));
  TFC_REQUIRE(shape.is_fully_known(), "the DLPack tensor has a negative dimension");
  const int64_t size = static_cast<int64_t>(SizeOf(dtype));
  const int64_t bytes = CheckedMul(shape.num_elements(), size);
  TFC_REQUIRE(view.data || bytes == 0, "the DLPack tensor has no data");

  char* data = bytes == 0 ? nullptr : static_cast<char*>(view.data) + view.byte_offset;
  const int64_t alignment = kComplexTypes.Has(dtype) ? size / 2 : size;
  const bool is_dense = data && IsRowMajor(view);
  if (is_dense && reinterpret_cast<uintptr_t>(data) % alignment == 0) {
    return Tensor(dtype, shape, MakeRef<BorrowedBuffer>(data, bytes, release, owner));
  }
  Tensor copy(dtype, shape);
  char* to = copy.data<char>();
  if (is_dense) {
    std::memcpy(to, data, bytes);
  } else if (data) {
    Gather(view, 0, data, to);
  }
  release(owner);
  return copy;
}

}  // namespace tfcore::dlpack
