#pragma once

#include "core/kernel.h"

namespace tfcore {

// Sets output 0, whose elements are Ts, to `function` of each string of input 0.
template <typename T, typename Function>
void MapStrings(KernelContext& ctx, Function function) {
  const Tensor& input = ctx.input(0);
  T* output = ctx.Allocate(0, input.shape()).template data<T>();
  for (const TString& text : input.span<TString>()) *output++ = function(text.view());
}

}  // namespace tfcore
