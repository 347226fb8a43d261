#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/ref.h"
#include "core/dtype.h"
#include "core/object.h"
#include "core/shape.h"
#include "core/tstring.h"

namespace tfcore {

class Device;

// Storage that tensors share. Subclass it to lend memory that something else owns.
class Buffer : public RefCounted {
 public:
  void* data() const { return data_; }
  size_t size() const { return size_; }
  // Null for host memory.
  Device* device() const { return device_; }
  // False for memory that someone else can still see, such as a NumPy array's.
  bool is_writable() const { return writable_; }

 protected:
  Buffer(void* data, size_t size, bool writable, Device* device = nullptr)
      : data_(data), size_(size), device_(device), writable_(writable) {}
  ~Buffer() override;

 private:
  void* data_;
  size_t size_;
  Device* device_;
  bool writable_;
};

// A dense, row-major array. Copies share the buffer, so write only to a tensor that you have just
// made or that IsExclusive(). Data is aligned to its element type, and no further.
//
// A string element is a TString. A resource or variant element is a Ref<Object>.
class Tensor {
 public:
  Tensor();  // no value at all: !valid()
  // Plain elements are uninitialised; strings are empty and objects null. Throws on a negative
  // dimension or on overflow (kInvalidArgument), and when memory runs out (kResourceExhausted).
  Tensor(DType dtype, Shape shape);
  // A view of the buffer from a byte offset. Throws if it does not fit.
  Tensor(DType dtype, Shape shape, Ref<Buffer> buffer, size_t offset = 0);
  static Tensor Zeros(DType dtype, Shape shape);
  template <typename T>
  static Tensor Scalar(const T& value) {
    Tensor tensor(kDTypeOf<T>, {});
    *tensor.data<T>() = value;
    return tensor;
  }
  static Tensor String(std::string_view text);
  // A scalar of kResource or kVariant.
  static Tensor OfObject(DType dtype, Ref<Object> object);
  // Of any integer dtype; throws if a value does not fit it. Without a shape, a vector.
  static Tensor FromInts(DType dtype, std::span<const int64_t> values);
  static Tensor FromInts(DType dtype, std::span<const int64_t> values, Shape shape);

  Tensor(const Tensor& other);
  Tensor(Tensor&& other) noexcept;
  Tensor& operator=(const Tensor& other);
  Tensor& operator=(Tensor&& other) noexcept;
  ~Tensor();
  void Reset() noexcept;

  bool valid() const { return dtype_ != DType::kInvalid; }
  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  int rank() const { return shape_.rank(); }
  // Checked; a negative axis counts from the end.
  int64_t dim(int64_t axis) const { return shape_.dim(axis); }
  int64_t size() const { return size_; }  // in elements
  size_t byte_size() const;
  const Ref<Buffer>& buffer() const { return buffer_; }
  Device* device() const { return buffer_ ? buffer_->device() : nullptr; }
  // Whether nothing else can observe a write.
  bool IsExclusive() const;

  // Unchecked: the op's schema has fixed the dtype by the time a kernel runs.
  template <typename T = void>
  const T* data() const {
    return static_cast<const T*>(data_);
  }
  template <typename T = void>
  T* data() {
    return static_cast<T*>(data_);
  }
  template <typename T>
  std::span<const T> span() const {
    return {data<T>(), static_cast<size_t>(size_)};
  }
  template <typename T>
  std::span<T> span() {
    return {data<T>(), static_cast<size_t>(size_)};
  }

  // Checked readers, for arguments such as axes and sizes. `what` names the value in the error.
  // The scalar ones require rank 0.
  template <typename T>
  const T& scalar(const char* what = "the input") const {
    CheckScalar(kDTypeOf<T>, what);
    return *data<T>();
  }
  int64_t ToInt(const char* what = "the input") const;    // of any integer dtype
  double ToDouble(const char* what = "the input") const;  // of any real dtype
  std::vector<int64_t> ToInts() const;                    // of any integer dtype and rank
  // From a vector of non-negative integers.
  Shape ToShape(const char* what = "shape") const;
  // The first element of a resource or variant tensor; may be null.
  Object* object() const;
  template <typename T>
  T& object() const {
    return ObjectCast<T>(object());
  }

  // Views: they share the buffer, and throw if sizes disagree.
  Tensor Reshaped(Shape shape) const;
  Tensor Bitcast(DType dtype, Shape shape) const;  // plain dtypes only
  Tensor Rows(int64_t begin, int64_t end) const;   // a range of axis 0
  Tensor Row(int64_t index) const;                 // an index of axis 0, which is dropped

  Tensor Clone() const;
  // Itself if it is on the host already.
  Tensor ToHost() const;

 private:
  void CheckScalar(DType dtype, const char* what) const;

  Shape shape_;
  Ref<Buffer> buffer_;
  void* data_ = nullptr;
  int64_t size_ = 0;
  DType dtype_ = DType::kInvalid;
};

// "float32[2,3]".
std::string ToString(const Tensor& tensor);
// Up to `limit` elements (all, if it is negative), separated by spaces.
std::string SummarizeValues(const Tensor& tensor, int64_t limit);

}  // namespace tfcore
