// Reductions over any axes. A pass gives each thread up to 32 elements, and passes repeat until one
// is left. The order is fixed by the shape alone, and the error of a sum grows with its logarithm.
#pragma once

#include "kernels/launch.h"
#include "kernels/view.h"
#include "scalar/functions.h"

namespace tfcore::gpu {

struct Reduction {
  // `is_reduced` has an entry for each axis.
  static Reduction Of(const View& view, const std::vector<bool>& is_reduced);
  // For one of two dense axes.
  static Reduction OfMatrix(int64_t rows, int64_t columns, bool along_rows);

  Layout<1> kept, reduced;
  // Whether the reduced elements are the consecutive ones. Neighbouring threads read neighbours.
  bool is_along_rows;
};

// An Op has a Value, its Identity() and an associative, commutative Combine.
struct SumOp {
  using Value = float;
  TFC_DEVICE static float Identity() { return 0; }
  TFC_DEVICE static float Combine(float a, float b) { return a + b; }
};

struct MaxOp {
  using Value = float;
  TFC_DEVICE static float Identity() { return -INFINITY; }
  TFC_DEVICE static float Combine(float a, float b) { return scalar::Maximum()(a, b); }
};

// An element, as a term of a reduction is told of it.
struct Element {
  int64_t result;    // the index of the result that it belongs to
  int64_t position;  // among that result's elements
  int64_t offset;    // in memory
};

template <typename T>
struct Load {
  TFC_DEVICE T operator()(Element element) const { return data[element.offset]; }

  const T* data;
};

template <typename Op, typename Term>
struct ReductionPass {
  TFC_DEVICE void operator()(int64_t i) const {
    const int64_t result = plan.is_along_rows ? i / lanes : i % plan.kept.size;
    const int64_t lane = plan.is_along_rows ? i % lanes : i / plan.kept.size;
    const int64_t start = plan.kept.At(result).of[0];
    typename Op::Value value = Op::Identity();
    for (int64_t j = lane; j < plan.reduced.size; j += lanes)
      value = Op::Combine(value, term(Element{result, j, start + plan.reduced.At(j).of[0]}));
    out[i] = value;
  }

  Reduction plan;
  int64_t lanes;  // threads for each result
  Term term;
  typename Op::Value* out;
};

// Combines term(element) for each result. These go to `out`, or to a temporary if that is null.
template <typename Op, typename Term>
typename Op::Value* Reduce(Context& ctx, const Reduction& plan, Term term,
                           typename Op::Value* out = nullptr) {
  using Value = typename Op::Value;
  constexpr int64_t kElementsOfAThread = 32;
  const int64_t results = plan.kept.size;
  const int64_t lanes = scalar::Larger<int64_t>(plan.reduced.size - 1, 0) / kElementsOfAThread + 1;
  Value* partial = lanes == 1 && out ? out : ctx.Scratch<Value>(results * lanes);
  ForEach(ctx, results * lanes, ReductionPass<Op, Term>{plan, lanes, term, partial});
  if (lanes == 1) return partial;
  const Reduction next = plan.is_along_rows ? Reduction::OfMatrix(results, lanes, true)
                                            : Reduction::OfMatrix(lanes, results, false);
  return Reduce<Op>(ctx, next, Load<Value>{partial}, out);
}

// These two spare other files an instantiation.
float* SumOf(Context& ctx, const Reduction& plan, const float* x, float* out = nullptr);
float* MaxOf(Context& ctx, const Reduction& plan, const float* x, float* out = nullptr);

}  // namespace tfcore::gpu
