#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/mutex.h"
#include "core/tensor.h"

namespace tfcore {

// The mutable array of V1 loops. Each element is written once, before it is read.
class TensorArray : public Object {
 public:
  static constexpr const char* kTypeName = "tensor array";

  struct Options {
    DType dtype = DType::kInvalid;
    Shape element_shape;
    bool dynamic_size = false;
    bool clear_after_read = true;
    bool identical_element_shapes = false;
  };
  TensorArray(Options options, int64_t size);

  const char* type_name() const override { return kTypeName; }
  bool is_dynamic();
  int64_t size();
  // Merges what a node declares into the element shape, and returns the result.
  Shape RefineElementShape(const Shape& declared);
  void CheckType(DType dtype) const;

  void Write(int64_t index, Tensor value);
  // An element that was never written reads as zeros.
  Tensor Read(int64_t index);
  void Close();

  // The array, one for each `source`, in which the gradients of this one's elements add up. Its
  // elements have `prefix` before their shape. This array stops growing.
  Ref<TensorArray> Gradient(std::string_view source, const Shape& prefix);

 private:
  struct Slot {
    Tensor value;                    // invalid before a write, and once cleared
    Shape shape = Shape::Unknown();  // outlasts the value
    bool was_read = false;
  };
  struct NamedGradient {
    std::string source;
    Ref<TensorArray> array;
  };

  void CheckOpen() const;
  Slot& SlotAt(int64_t index, bool may_grow);

  Mutex mutex_;
  Options options_;
  std::vector<Slot> slots_;
  std::vector<NamedGradient> gradients_;
  bool is_gradient_ = false;
  bool has_summed_ = false;
  bool is_closed_ = false;
};

}  // namespace tfcore
