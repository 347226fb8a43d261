// A region compiled for the executor: instructions over numbered slots, with their kernels built.
// A slot that holds no tensor is free, or holds a dead value: V1 control flow needs no other bit.
#pragma once

#include <deque>
#include <map>

#include "core/kernel.h"
#include "fusion/cluster.h"
#include "passes/program.h"
#include "runtime/scalar_ops.h"

namespace tfcore {

struct Plan;

struct Instruction {
  // A slot, or with its bits flipped an index into Plan::constants.
  using Operand = int32_t;

  Step::Kind kind = Step::Kind::kKernel;
  ScalarOp scalar_op = ScalarOp::kNone;  // stands in for the kernel when both inputs are scalars
  int first_output = 0;                  // outputs take consecutive slots
  int num_outputs = 0;
  int loop_start = 0;     // for kLoopEnd, the first instruction of the loop
  uint64_t expiring = 0;  // bit i: input i is not needed afterwards
  std::vector<Operand> inputs;
  std::vector<Operand> liveness;  // the instruction is dead if one of these is
  std::vector<int> frees;         // slots to empty afterwards, whether it ran or not
  Ref<Kernel> kernel;
  Ref<fusion::Cluster> cluster;
  const NodeSpec* node = nullptr;
  std::vector<Plan> regions;
};

struct Plan {
  std::vector<Instruction> instructions;
  std::vector<Tensor> constants;
  std::list<NodeSpec> nodes;
  int num_slots = 0;
  int most_inputs = 0;
  bool is_light = false;  // see runtime/light_loop.h
  // The slot of each parameter, or -1 for one that is never used.
  std::vector<int> parameters;
  struct Result {
    Instruction::Operand operand;
    bool may_move;  // no later result needs the same slot
  };
  std::vector<Result> results;
};

// The kernels of a callable's random ops. Each holds its place in a seeded sequence, which would
// start over if compiling again made a new one. It must outlive the plans that were given it.
struct RandomKernels {
  struct Entry {
    NodeSpec node;
    Ref<Kernel> kernel;
  };
  using Key = std::pair<std::string, const void*>;  // a node's name, and its device

  // A function that is called twice has two steps of each name.
  std::map<Key, std::deque<Entry>> entries;
  std::map<Key, size_t> taken;  // by the compilation in progress
};

// Uses the region up, freeing each constant as soon as the kernels that pack it have done so.
Plan Compile(Region& region, RandomKernels& random);

inline constexpr char kFusedOp[] = "_Fused";

// The op of each instruction, in order, those of nested regions included. A cluster is kFusedOp,
// and then its members.
void ListOps(const Plan& plan, std::vector<std::string>& ops);

}  // namespace tfcore
