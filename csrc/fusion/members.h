// The ops that a cluster may hold, and a cluster as it is before any shape is known.
#pragma once

#include <deque>

#include "core/kernel.h"
#include "simd/elementwise.h"

namespace tfcore::fusion {

enum class Role : uint8_t {
  // One result for each element.
  kMap,
  kMapWithAlpha,
  kBiasAdd,
  kAddN,
  kBoolToFloat,
  // Along axes.
  kSum,
  kMean,
  kMax,
  kMin,
  kBiasAddGrad,
  kSoftmax,
  kLogSoftmax,
  // Other ways to look at the same elements.
  kReshape,
  kBroadcast,
  kFill,
  kZeros,
  kOnes,
  kSplit,
  kSplitV,
  kSlice,
  kStridedSlice,
  // Settled once the shapes are.
  kShapeOf,
  kShapeArithmetic,
};

struct FusibleOp {
  bool computes() const { return role < Role::kReshape; }

  Role role = Role::kShapeArithmetic;
  simd::Loop simd::ElementwiseLoops::* loop = nullptr;
  double cost = 0.2;  // CPU cycles an element
};

// Null unless the node measures a shape, or is a fusible op on float32 and bool.
const FusibleOp* FindFusible(const NodeSpec& node);

struct Member {
  NodeSpec node;
  FusibleOp op;
  Ref<Kernel> kernel;
  std::vector<int> inputs;
  int first_output = 0;
};

// Values are numbered: the inputs, then the constants, then each member's outputs.
struct Members {
  std::vector<DType> input_types;
  // The inputs whose values, and not just their shapes, decide the shapes of other values.
  std::vector<bool> is_steering;
  std::vector<Tensor> constants;
  std::deque<Member> list;
  std::vector<int> results;
  int num_values = 0;
};

// An integer tensor up to this size may be a shape, a list of axes or the like.
inline constexpr int64_t kLargestSteeringValue = 64;

}  // namespace tfcore::fusion
