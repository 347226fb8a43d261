#include "ops/list/tensor_array.h"

#include "ops/list/elements.h"

namespace tfcore {

TensorArray::TensorArray(Options options, int64_t size)
    : options_(std::move(options)), slots_(size) {}

bool TensorArray::is_dynamic() {
  Lock lock(mutex_);
  return options_.dynamic_size;
}

int64_t TensorArray::size() {
  Lock lock(mutex_);
  CheckOpen();
  return std::ssize(slots_);
}

Shape TensorArray::RefineElementShape(const Shape& declared) {
  Lock lock(mutex_);
  options_.element_shape = Merge(options_.element_shape, declared, "element shapes");
  return options_.element_shape;
}

void TensorArray::CheckType(DType dtype) const {
  TFC_REQUIRE(dtype == options_.dtype, "the tensor array holds ", options_.dtype, ", not ", dtype);
}

void TensorArray::CheckOpen() const { TFC_REQUIRE(!is_closed_, "the tensor array is closed"); }

TensorArray::Slot& TensorArray::SlotAt(int64_t index, bool may_grow) {
  CheckOpen();
  if (may_grow && index >= std::ssize(slots_)) slots_.resize(index + 1);
  TFC_REQUIRE(index >= 0 && index < std::ssize(slots_), "index ", index,
              " is outside a tensor array of size ", slots_.size());
  return slots_[index];
}

void TensorArray::Write(int64_t index, Tensor value) {
  CheckType(value.dtype());
  Lock lock(mutex_);
  Slot& slot = SlotAt(index, options_.dynamic_size);
  TFC_REQUIRE(options_.element_shape.IsCompatibleWith(value.shape()), "a value of shape ",
              value.shape(), " does not fit a tensor array whose elements have shape ",
              options_.element_shape);
  if (options_.identical_element_shapes) options_.element_shape = value.shape();
  TFC_REQUIRE(!slot.was_read, "cannot write element ", index, ": it has already been read");
  TFC_REQUIRE(is_gradient_ || !slot.value.valid(), "element ", index, " has already been written");
  slot.shape = Merge(slot.shape, value.shape(), "the shapes of an element and of its gradient");
  if (slot.value.valid()) {
    value = AddElements(slot.value, value);
    has_summed_ = true;
  }
  slot.value = std::move(value);
}

Tensor TensorArray::Read(int64_t index) {
  Lock lock(mutex_);
  Slot& slot = SlotAt(index, is_gradient_);
  if (!slot.value.valid()) {
    TFC_REQUIRE(!slot.was_read, "element ", index,
                " was cleared by an earlier read; set clear_after_read=False to read it twice");
    if (!slot.shape.has_rank()) {
      TFC_REQUIRE(options_.element_shape.is_fully_known(), "element ", index,
                  " was never written, and zeros cannot stand in for it: the element shape is ",
                  options_.element_shape);
      slot.shape = options_.element_shape;
    }
    slot.value = Tensor::Zeros(options_.dtype, slot.shape);
  }
  slot.was_read = true;
  return options_.clear_after_read ? std::exchange(slot.value, Tensor()) : slot.value;
}

void TensorArray::Close() {
  Lock lock(mutex_);
  slots_.clear();
  is_closed_ = true;
}

Ref<TensorArray> TensorArray::Gradient(std::string_view source, const Shape& prefix) {
  Lock lock(mutex_);
  CheckOpen();
  TFC_REQUIRE(!has_summed_, "a tensor array that has summed several writes has no gradient");
  options_.dynamic_size = false;
  for (const NamedGradient& gradient : gradients_) {
    if (gradient.source == source) return gradient.array;
  }
  Options options = options_;
  options.element_shape = Shape(prefix).Append(options_.element_shape);
  options.clear_after_read = true;
  auto array = MakeRef<TensorArray>(std::move(options), std::ssize(slots_));
  array->is_gradient_ = true;
  for (size_t i = 0; i < slots_.size(); ++i) {
    array->slots_[i].shape = Shape(prefix).Append(slots_[i].shape);
  }
  gradients_.push_back({std::string(source), array});
  return array;
}

}  // namespace tfcore
