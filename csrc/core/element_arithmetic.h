#pragma once

#include "core/tensor.h"

namespace tfcore {

// While one exists, this thread adds and zeroes the plain tensors inside variants through it. That
// lets a plugin's kernel do the arithmetic without knowing what kind of variant it has.
class ElementArithmetic {
 public:
  ElementArithmetic();
  ElementArithmetic(const ElementArithmetic&) = delete;
  ElementArithmetic& operator=(const ElementArithmetic&) = delete;
  virtual ~ElementArithmetic();

  // Null if there is none, or if the element is not plain data.
  static ElementArithmetic* For(const Tensor& element);

  virtual Tensor Add(const Tensor& a, const Tensor& b) = 0;
  virtual Tensor ZerosLike(const Tensor& element) = 0;

 private:
  ElementArithmetic* const outer_;
};

}  // namespace tfcore
