#include "core/tensor.h"

#include <cstring>
#include <limits>
#include <new>

#include "base/allocator.h"
#include "core/convert.h"
#include "core/copy.h"
#include "core/device.h"

namespace tfcore {
namespace {

// The header and the elements are one allocation.
class HostBuffer final : public Buffer {
 public:
  static Ref<Buffer> Create(DType dtype, size_t bytes) {
    auto* block = static_cast<char*>(Allocate(kAlignment + bytes));
    if (!kPlainTypes.Has(dtype)) std::memset(block + kAlignment, 0, bytes);
    return Ref<Buffer>::Adopt(new (block) HostBuffer(block + kAlignment, bytes, dtype));
  }

 private:
  HostBuffer(void* data, size_t bytes, DType dtype) : Buffer(data, bytes, true), dtype_(dtype) {}

  template <typename T>
  void DestroyElements() const {
    for (size_t i = 0; i < size() / sizeof(T); ++i) static_cast<T*>(data())[i].~T();
  }

  void Destroy() const noexcept override {
    if (kObjectTypes.Has(dtype_)) return DestroyObjects();
    if (dtype_ == DType::kString) DestroyElements<TString>();
    Free();
  }

  // Objects hold tensors of objects, to any depth. Past some depth, the outermost call takes over.
  void DestroyObjects() const noexcept {
    constexpr int kMaxDepth = 16;
    static thread_local int depth = 0;
    static thread_local const HostBuffer* put_off = nullptr;
    if (depth == kMaxDepth) {
      next_ = std::exchange(put_off, this);
      return;
    }
    ++depth;
    for (const HostBuffer* buffer = this; buffer;) {
      buffer->DestroyElements<Ref<Object>>();
      buffer->Free();
      buffer = depth == 1 ? put_off : nullptr;
      if (buffer) put_off = buffer->next_;
    }
    --depth;
  }

  void Free() const noexcept {
    const size_t bytes = size();
    this->~HostBuffer();
    Deallocate(const_cast<HostBuffer*>(this), kAlignment + bytes);
  }

  DType dtype_;
  mutable const HostBuffer* next_ = nullptr;  // among those whose end was put off
};
static_assert(sizeof(HostBuffer) <= kAlignment);

int64_t CountElements(const Shape& shape) {
  if (shape.is_scalar()) return 1;
  TFC_REQUIRE(shape.is_fully_known(), "a tensor cannot have shape ", shape);
  return shape.num_elements();
}

int64_t IntAt(const Tensor& tensor, int64_t index) {
  switch (tensor.dtype()) {
    case DType::kInt32:
      return tensor.data<int32_t>()[index];
    case DType::kInt64:
      return tensor.data<int64_t>()[index];
    case DType::kInt16:
      return tensor.data<int16_t>()[index];
    case DType::kInt8:
      return tensor.data<int8_t>()[index];
    case DType::kUInt8:
      return tensor.data<uint8_t>()[index];
    case DType::kUInt16:
      return tensor.data<uint16_t>()[index];
    case DType::kUInt32:
      return tensor.data<uint32_t>()[index];
    case DType::kUInt64:
      return tensor.data<int64_t>()[index];
    default:
      Fail(Code::kInvalidArgument, "expected integers, but got ", tensor);
  }
}

}  // namespace

Buffer::~Buffer() = default;

Tensor::Tensor() = default;
Tensor::Tensor(const Tensor& other) = default;
Tensor& Tensor::operator=(const Tensor& other) = default;
Tensor::~Tensor() = default;

Tensor::Tensor(Tensor&& other) noexcept
    : shape_(std::move(other.shape_)),
      buffer_(std::move(other.buffer_)),
      data_(std::exchange(other.data_, nullptr)),
      size_(std::exchange(other.size_, 0)),
      dtype_(std::exchange(other.dtype_, DType::kInvalid)) {}

Tensor& Tensor::operator=(Tensor&& other) noexcept {
  shape_ = std::move(other.shape_);
  data_ = std::exchange(other.data_, nullptr);
  size_ = std::exchange(other.size_, 0);
  dtype_ = std::exchange(other.dtype_, DType::kInvalid);
  buffer_ = std::move(other.buffer_);  // Last: the old buffer may be what keeps `other` alive.
  return *this;
}

void Tensor::Reset() noexcept {
  data_ = nullptr;
  size_ = 0;
  dtype_ = DType::kInvalid;
  buffer_ = nullptr;
}

Tensor::Tensor(DType dtype, Shape shape)
    : shape_(std::move(shape)), size_(CountElements(shape_)), dtype_(dtype) {
  TFC_REQUIRE(valid(), "a tensor needs a dtype");
  buffer_ = HostBuffer::Create(dtype, ArrayBytes(size_, SizeOf(dtype)));
  data_ = buffer_->data();
}

Tensor::Tensor(DType dtype, Shape shape, Ref<Buffer> buffer, size_t offset)
    : shape_(std::move(shape)),
      buffer_(std::move(buffer)),
      size_(CountElements(shape_)),
      dtype_(dtype) {
  TFC_REQUIRE(valid() && buffer_, "a tensor needs a dtype and a buffer");
  TFC_REQUIRE(offset <= buffer_->size() &&
                  static_cast<size_t>(size_) <= (buffer_->size() - offset) / SizeOf(dtype),
              *this, " does not fit in a buffer of ", buffer_->size(), " bytes at offset ", offset);
  data_ = static_cast<char*>(buffer_->data()) + offset;
}

Tensor Tensor::Zeros(DType dtype, Shape shape) {
  Tensor tensor(dtype, std::move(shape));
  std::memset(tensor.data_, 0, tensor.byte_size());
  return tensor;
}

Tensor Tensor::String(std::string_view text) {
  Tensor tensor(DType::kString, {});
  *tensor.data<TString>() = text;
  return tensor;
}

Tensor Tensor::OfObject(DType dtype, Ref<Object> object) {
  TFC_REQUIRE(kObjectTypes.Has(dtype), "a ", dtype, " tensor cannot hold an object");
  Tensor tensor(dtype, {});
  *tensor.data<Ref<Object>>() = std::move(object);
  return tensor;
}

Tensor Tensor::FromInts(DType dtype, std::span<const int64_t> values) {
  return FromInts(dtype, values, {static_cast<int64_t>(values.size())});
}

Tensor Tensor::FromInts(DType dtype, std::span<const int64_t> values, Shape shape) {
  TFC_REQUIRE(kIntegerTypes.Has(dtype), "expected an integer dtype, but got ", dtype);
  Tensor tensor(dtype, std::move(shape));
  TFC_REQUIRE(static_cast<size_t>(tensor.size_) == values.size(), values.size(),
              " values do not fill ", tensor);
  const size_t width = SizeOf(dtype);
  for (int64_t i = 0; i < tensor.size_; ++i) {
    if (dtype == DType::kInt32) {
      tensor.data<int32_t>()[i] = static_cast<int32_t>(values[i]);
    } else {
      std::memcpy(tensor.data<char>() + i * width, &values[i], width);  // little-endian
    }
    TFC_REQUIRE(IntAt(tensor, i) == values[i], values[i], " does not fit in ", dtype);
  }
  return tensor;
}

size_t Tensor::byte_size() const { return static_cast<size_t>(size_) * SizeOf(dtype_); }

bool Tensor::IsExclusive() const {
  return buffer_ && buffer_->HasOneOwner() && buffer_->is_writable();
}

void Tensor::CheckScalar(DType dtype, const char* what) const {
  TFC_REQUIRE(dtype_ == dtype, what, " must be of type ", dtype, ", but is ", *this);
  TFC_REQUIRE(shape_.is_scalar(), what, " must be a scalar, but has shape ", shape_);
}

int64_t Tensor::ToInt(const char* what) const {
  CheckScalar(dtype_, what);
  return IntAt(*this, 0);
}

double Tensor::ToDouble(const char* what) const {
  CheckScalar(dtype_, what);
  if (dtype_ == DType::kFloat32) return *data<float>();
  return *Convert(*this, DType::kFloat64).data<double>();
}

std::vector<int64_t> Tensor::ToInts() const {
  std::vector<int64_t> values(size_);
  for (int64_t i = 0; i < size_; ++i) values[i] = IntAt(*this, i);
  return values;
}

Shape Tensor::ToShape(const char* what) const {
  TFC_REQUIRE(rank() == 1, what, " must be a vector, but has shape ", shape_);
  Shape shape = Shape::OfRank(size_);
  for (int64_t i = 0; i < size_; ++i) {
    shape[i] = IntAt(*this, i);
    TFC_REQUIRE(shape[i] >= 0, what, " must not be negative, but has ", shape[i], " at index ", i);
  }
  return shape;
}

Object* Tensor::object() const {
  TFC_REQUIRE(kObjectTypes.Has(dtype_) && size_ > 0, "expected a handle, but got ", *this);
  return data<Ref<Object>>()->get();
}

Tensor Tensor::Reshaped(Shape shape) const {
  TFC_REQUIRE(CountElements(shape) == size_, "cannot reshape ", *this, " to ", shape);
  Tensor view = *this;
  view.shape_ = std::move(shape);
  return view;
}

Tensor Tensor::Bitcast(DType dtype, Shape shape) const {
  const int64_t count = CountElements(shape);
  TFC_REQUIRE(kPlainTypes.Has(dtype) && kPlainTypes.Has(dtype_) &&
                  ArrayBytes(count, SizeOf(dtype)) == byte_size(),
              "cannot view ", *this, " as ", dtype, shape);
  const bool aligned = reinterpret_cast<uintptr_t>(data_) % SizeOf(dtype) == 0;
  Tensor view = aligned ? *this : Clone();
  view.shape_ = std::move(shape);
  view.size_ = count;
  view.dtype_ = dtype;
  return view;
}

Tensor Tensor::Rows(int64_t begin, int64_t end) const {
  TFC_REQUIRE(rank() > 0 && 0 <= begin && begin <= end && end <= shape_[0], *this,
              " has no rows from ", begin, " to ", end);
  const int64_t row_size = size_ == 0 ? 0 : size_ / shape_[0];
  Tensor view = *this;
  view.shape_[0] = end - begin;
  view.size_ = row_size * (end - begin);
  view.data_ = static_cast<char*>(data_) + begin * row_size * SizeOf(dtype_);
  return view;
}

Tensor Tensor::Row(int64_t index) const {
  Tensor view = Rows(index, index + 1);
  view.shape_.Erase(0);
  return view;
}

Tensor Tensor::Clone() const {
  if (!valid()) return {};
  if (device()) {
    Tensor copy = AllocateOn(device(), dtype_, shape_);
    device()->CopyWithin(data_, copy.data_, byte_size());
    return copy;
  }
  Tensor copy(dtype_, shape_);
  CopyElements(dtype_, data_, copy.data_, size_);
  return copy;
}

Tensor Tensor::ToHost() const {
  if (!device()) return *this;
  Tensor copy(dtype_, shape_);
  device()->CopyToHost(data_, copy.data_, byte_size());
  return copy;
}

std::string ToString(const Tensor& tensor) {
  return tensor.valid() ? StrCat(tensor.dtype(), tensor.shape()) : "no value";
}

std::string SummarizeValues(const Tensor& tensor, int64_t limit) {
  const int64_t count = limit < 0 || limit > tensor.size() ? tensor.size() : limit;
  if (count == 0) return tensor.size() > 0 ? "..." : "";
  const DType dtype = tensor.dtype();
  Tensor head = tensor.Reshaped({tensor.size()}).Rows(0, count).ToHost();
  if ((kHalfTypes | kFloatTypes).Has(dtype)) head = Convert(head, DType::kFloat64);
  if (kComplexTypes.Has(dtype)) head = Convert(head, DType::kComplex128);
  if (kQuantizedTypes.Has(dtype) || dtype == DType::kBool) head = Convert(head, DType::kInt64);
  std::string out;
  for (int64_t i = 0; i < count; ++i) {
    if (i > 0) out += ' ';
    if (head.dtype() == DType::kFloat64) {
      out += StrCat(head.data<double>()[i]);
    } else if (head.dtype() == DType::kComplex128) {
      out += StrCat('(', head.data<double>()[2 * i], ',', head.data<double>()[2 * i + 1], ')');
    } else if (dtype == DType::kString) {
      out += head.data<TString>()[i].view();
    } else if (dtype == DType::kUInt64) {
      out += StrCat(head.data<uint64_t>()[i]);
    } else if (kIntegerTypes.Has(head.dtype())) {
      out += StrCat(IntAt(head, i));
    } else {
      out += StrCat('<', dtype, '>');
    }
  }
  return count < tensor.size() ? out + "..." : out;
}

}  // namespace tfcore
