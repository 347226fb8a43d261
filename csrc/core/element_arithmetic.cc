#include "core/element_arithmetic.h"

namespace tfcore {
namespace {

thread_local ElementArithmetic* current = nullptr;

}  // namespace

ElementArithmetic::ElementArithmetic() : outer_(std::exchange(current, this)) {}

ElementArithmetic::~ElementArithmetic() { current = outer_; }

ElementArithmetic* ElementArithmetic::For(const Tensor& element) {
  return kPlainTypes.Has(element.dtype()) ? current : nullptr;
}

}  // namespace tfcore
