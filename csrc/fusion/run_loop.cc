// The interpreter of a loop's code.
#include <algorithm>
#include <cstring>
#include <limits>

#include "base/allocator.h"
#include "base/thread_pool.h"
#include "fusion/loop.h"

namespace tfcore::fusion {
namespace {

using Instruction = Loop::Instruction;

constexpr int64_t kStackBytes = 32 << 10;
// Tails are totalled in parts whose number depends on the size alone, and not on the threads.
constexpr int64_t kElementsPerPart = 16384, kMostParts = 32;

const simd::ElementwiseLoops& Elementwise() { return TFCORE_ISA_TABLE(kElementwiseLoops); }
const simd::ChainKernels& Chains() { return TFCORE_ISA_TABLE(kChainKernels); }
const simd::ReduceLoops& Reductions() { return TFCORE_ISA_TABLE(kReduceLoops); }

template <typename T>
T* GatherRuns(const T* from, const Run* runs, int inner, int64_t steps, T* to) {
  const int64_t stride = runs[inner].stride;
  if (inner > 0) {
    for (int64_t i = 0; i < steps; ++i) {
      to = GatherRuns(from + i * stride, runs, inner - 1, runs[inner - 1].extent, to);
    }
    return to;
  }
  constexpr int64_t kRepaysCall = 8;
  if (steps >= kRepaysCall && stride == 1) {
    std::memcpy(to, from, steps * sizeof(T));
  } else if (steps >= kRepaysCall && stride == 0 && sizeof(T) == sizeof(float)) {
    const void* inputs[] = {from};
    Elementwise().copy(inputs, 1, to, steps);
  } else {
    for (int64_t i = 0; i < steps; ++i) to[i] = from[i * stride];
  }
  return to + steps;
}

bool Adds(Role role) { return role != Role::kMax && role != Role::kMin; }

double Identity(Role role) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return Adds(role) ? 0 : role == Role::kMax ? -kInfinity : kInfinity;
}

double Combine(Role role, double total, double next) {
  if (Adds(role)) return total + next;
  const bool wins = role == Role::kMax ? next > total : next < total;
  return wins || next != next ? next : total;  // NOLINT(misc-redundant-expression)
}

float Finish(Role role, double total, int64_t count) {
  return static_cast<float>(role == Role::kMean ? total / static_cast<double>(count) : total);
}

void FoldRows(Role role, const float* x, int64_t rows, int64_t length, float* out) {
  if (!Adds(role)) {
    return (role == Role::kMax ? Reductions().max : Reductions().min).rows(x, rows, length, out);
  }
  constexpr int64_t kBatch = 64;
  double totals[kBatch];
  for (int64_t first = 0; first < rows; first += kBatch) {
    const int64_t count = std::min(kBatch, rows - first);
    Reductions().sum.rows(x + first * length, count, length, totals);
    for (int64_t i = 0; i < count; ++i) out[first + i] = Finish(role, totals[i], length);
  }
}

double FoldAll(Role role, const float* x, int64_t count) {
  double sum = 0;
  float extreme = 0;
  Adds(role) ? Reductions().sum.rows(x, 1, count, &sum) : FoldRows(role, x, 1, count, &extreme);
  return Adds(role) ? sum : extreme;
}

// The state of one thread.
class Machine {
 public:
  Machine(const Loop& loop, char* const* bases, char* memory, double* totals)
      : loop_(loop),
        bases_(bases),
        pointers_(reinterpret_cast<char**>(memory + loop.num_registers * loop.register_bytes)),
        totals_(totals) {
    for (int i = 0; i < loop.num_registers; ++i) {
      pointers_[loop.streams.size() + i] = memory + i * loop.register_bytes;
    }
  }

  static int64_t BytesFor(const Loop& loop) {
    return loop.num_registers * loop.register_bytes +
           (std::ssize(loop.streams) + loop.num_registers) * int64_t{sizeof(char*)};
  }

  void RunTiles(int64_t begin, int64_t end) {
    Rewind();
    Interpret(loop_.prologue, loop_.chunk);
    if (loop_.tiles == 1) return RunTile(loop_.chunk);
    const int64_t extent = loop_.outer[0], per_line = (extent + loop_.chunk - 1) / loop_.chunk;
    int64_t line = begin / per_line, step = begin % per_line * loop_.chunk;
    Seek(line, step);
    for (int64_t tile = begin; tile < end; ++tile) {
      RunTile(std::min(loop_.chunk, extent - step));
      step += loop_.chunk;
      if (step < extent) {
        Advance(0, loop_.chunk);
      } else {
        Seek(++line, step = 0);
      }
    }
  }

 private:
  void Rewind() {
    char** pointer = pointers_;
    char* const* base = bases_;
    for (const Loop::Stream& stream : loop_.streams) *pointer++ = *base++ + stream.offset;
  }

  void Advance(size_t axis, int64_t steps) {
    char** pointer = pointers_;
    for (const Loop::Stream& stream : loop_.streams) *pointer++ += steps * stream.strides[axis];
  }

  void Seek(int64_t line, int64_t step) {
    Rewind();
    Advance(0, step);
    for (size_t axis = 1; axis < loop_.outer.size(); line /= loop_.outer[axis++]) {
      Advance(axis, line % loop_.outer[axis]);
    }
  }

  void RunTile(int64_t steps) {
    const bool is_chained =
        !loop_.chained_code.empty() && (steps * loop_.block & (Chains().block - 1)) == 0;
    Interpret(is_chained ? loop_.chained_code : loop_.code, steps);
  }

  void Interpret(const std::vector<Instruction>& code, int64_t steps) {
    const int64_t count = steps * loop_.block, rows = steps * loop_.rows_in_block;
    for (const Instruction& instruction : code) {
      const uint16_t* operands = instruction.inputs;
      const void* inputs[] = {pointers_[operands[0]], pointers_[operands[1]],
                              pointers_[operands[2]]};
      void* output = pointers_[instruction.output];
      if (instruction.kind == Instruction::Kind::kMap) [[likely]] {
        instruction.map(inputs, instruction.repeated, output,
                        instruction.is_per_row ? rows : count);
      } else {
        PerformOther(instruction, inputs[0], output, steps);
      }
    }
  }

  void PerformOther(const Instruction& instruction, const void* input, void* output,
                    int64_t steps) {
    const int64_t rows = steps * loop_.rows_in_block;
    const auto* x = static_cast<const float*>(input);
    auto* y = static_cast<float*>(output);
    const Role role = instruction.role;
    const auto totals = [&] { return totals_ + loop_.tails[instruction.detail].first_total; };
    switch (instruction.kind) {
      case Instruction::Kind::kChain: {
        const std::vector<simd::ChainStep>& chain = loop_.chains[instruction.detail];
        return Chains().run(chain.data(), static_cast<int>(chain.size()), pointers_,
                            steps * loop_.block);
      }
      case Instruction::Kind::kGather: {
        const auto& [runs, is_bool] = loop_.gathers[instruction.detail];
        const int last = static_cast<int>(runs.size()) - 1;
        if (is_bool) {
          GatherRuns(static_cast<const char*>(input), runs.data(), last, steps,
                     static_cast<char*>(output));
        } else {
          GatherRuns(x, runs.data(), last, steps, y);
        }
        return;
      }
      case Instruction::Kind::kNormalizeRows:
        return (role == Role::kSoftmax ? Reductions().softmax : Reductions().log_softmax)(
            x, rows, loop_.row, y);
      case Instruction::Kind::kFoldRows:
        return FoldRows(role, x, rows, loop_.row, y);
      case Instruction::Kind::kFoldColumns:
        return Elementwise().add_rows(x, rows, loop_.row, totals());
      default:
        *totals() = Combine(role, *totals(), FoldAll(role, x, steps * loop_.block));
    }
  }

  const Loop& loop_;
  char* const* bases_;
  char** pointers_;
  double* totals_;
};

void RunRange(const Loop& loop, char* const* bases, int64_t begin, int64_t end, double* totals) {
  const int64_t bytes = Machine::BytesFor(loop);
  if (bytes <= kStackBytes) {
    alignas(kAlignment) char memory[kStackBytes];
    return Machine(loop, bases, memory, totals).RunTiles(begin, end);
  }
  const AlignedArray<char> memory(bytes);
  Machine(loop, bases, memory.data(), totals).RunTiles(begin, end);
}

void RunWithTails(const Loop& loop, char* const* bases) {
  const int64_t parts =
      std::clamp<int64_t>(loop.size / kElementsPerPart, 1, std::min(kMostParts, loop.tiles));
  const AlignedArray<double> totals(parts * loop.num_totals);
  ParallelTasks(parts, [&](int64_t part) {
    double* own = totals.data() + part * loop.num_totals;
    for (const Loop::Tail& tail : loop.tails) {
      std::fill_n(own + tail.first_total, tail.width, Identity(tail.role));
    }
    RunRange(loop, bases, loop.tiles * part / parts, loop.tiles * (part + 1) / parts, own);
  });
  for (const Loop::Tail& tail : loop.tails) {
    auto* results = reinterpret_cast<float*>(bases[tail.stream]);
    for (int64_t i = 0; i < tail.width; ++i) {
      double total = Identity(tail.role);
      for (int64_t part = 0; part < parts; ++part) {
        total = Combine(tail.role, total, totals[part * loop.num_totals + tail.first_total + i]);
      }
      results[i] = Finish(tail.role, total, loop.size / tail.width);
    }
  }
}

}  // namespace

void Loop::Execute(char* const* bases) const {
  if (!tails.empty()) return RunWithTails(*this, bases);
  if (tiles == 1) return RunRange(*this, bases, 0, 1, nullptr);
  ParallelFor(tiles, cost * static_cast<double>(block * chunk),
              [&](int64_t begin, int64_t end) { RunRange(*this, bases, begin, end, nullptr); });
}

}  // namespace tfcore::fusion
