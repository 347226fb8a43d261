// A cluster as it is for one choice of input shapes. Arithmetic on shapes has been done, and
// reshapes, broadcasts and slices have become the patterns in which tasks read their operands.
#pragma once

#include "fusion/members.h"

namespace tfcore::fusion {

// A stretch of an index space, and how far an array's offset moves with each step along it.
struct Run {
  bool operator==(const Run&) const = default;

  int64_t extent = 1;
  int64_t stride = 0;
};

// The element of a value that a task reads for each of its own. All is counted in elements.
struct Access {
  bool is_dense() const { return runs.empty() || (runs.size() == 1 && runs[0].stride == 1); }

  int value = 0;
  int64_t offset = 0;
  std::vector<Run> runs;  // innermost first; none has extent 1 or continues the one before
};

struct Task {
  enum class Kind : uint8_t {
    kKernel,   // the member's own
    kView,     // the same, but only if a tensor of an output is needed
    kReshape,  // of the member's first input, and again only if needed
    // The rest are parts of loops.
    kMap,
    kNormalizeRows,
    kFoldRows,
    kFoldColumns,
    kFoldAll,
  };

  bool is_in_loop() const { return kind >= Kind::kMap; }
  // Whether its result is complete only when the loop ends.
  bool is_tail() const { return kind >= Kind::kFoldColumns; }
  bool gives_one_per_row() const { return is_per_row || kind == Kind::kFoldRows; }

  Kind kind = Kind::kKernel;
  const Member* member = nullptr;
  int output = 0;
  std::vector<Access> operands;
  simd::Loop simd::ElementwiseLoops::* loop = nullptr;  // of a map
  int64_t size = 0;                                     // of the loop that it belongs in
  int64_t row = 0;          // the length of that loop's rows, or 0 if it may be cut anywhere
  bool is_per_row = false;  // a map that runs once a row, on the result of a kFoldRows
};

struct Dataflow {
  struct Value {
    DType dtype = DType::kInvalid;
    Shape shape;
    Tensor known;  // valid if it is the same on every run with these shapes
  };

  std::vector<Value> values;  // those of the members, and then some of its own
  std::vector<Task> tasks;
};

// Never throws over the inputs: where they make no sense, the members' kernels are left to say so.
Dataflow Analyze(const Members& members, Tensor* const* inputs, ResourceManager& resources);

// Every member by its own kernel, which serves for any inputs.
Dataflow Unfused(const Members& members);

// Loops over no more than this give the same bits as the members' kernels, in every case.
inline constexpr int64_t kLongestRow = 16384;

}  // namespace tfcore::fusion
