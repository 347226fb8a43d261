// The gradient of a convolution with respect to its input, also known as transposed convolution.
//
// With a stride, each input position is reached by only some of the filter's taps. The positions
// fall into interleaved phases, one for each class of taps, and a phase is an ordinary convolution
// of stride 1 with those taps reversed. So no multiplication is spent on inserted zeros.
#pragma once

#include <array>
#include <list>

#include "ops/conv/convolver.h"

namespace tfcore {

class TransposedConvolver {
 public:
  // The filter is not empty, and its output channels divide into the groups.
  TransposedConvolver(const ConvRule& rule, const Tensor& filter, int64_t groups, bool reused);

  // `forward` describes the convolution that is being transposed. Images are channels-last.
  Tensor Apply(const simd::ConvGeometry& forward, const Tensor& gradient, const Shape& shape) const;

 private:
  // Along z, y and x.
  using Triple = std::array<int64_t, 3>;

  struct Phase {
    Phase(Triple first_tap, const Tensor& filter, bool reused)
        : first_tap(first_tap), convolver(filter, filter.dim(-1), reused) {}

    Triple first_tap;
    Convolver convolver;
  };

  std::list<Phase> phases_;  // A Convolver cannot move.
};

}  // namespace tfcore
