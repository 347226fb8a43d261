// One pass over an index space, a tile at a time. Its code is a list of calls of vector loops,
// whose registers each hold a tile, so that all but its inputs and outputs stays in the first-level
// cache.
#pragma once

#include "fusion/dataflow.h"
#include "simd/chain.h"
#include "simd/reduce.h"

namespace tfcore::fusion {

struct Loop {
  // An array in memory. A pointer follows it from tile to tile.
  struct Stream {
    int value = 0;
    int64_t offset = 0;            // in bytes
    std::vector<int64_t> strides;  // in bytes, for each of `outer`
  };

  // Operands number the pointers: one for each stream, and then the registers.
  struct Instruction {
    enum class Kind : uint8_t {
      kMap,
      kChain,
      kGather,
      kNormalizeRows,
      kFoldRows,
      kFoldColumns,
      kFoldAll
    };

    Kind kind = Kind::kMap;
    bool is_per_row = false;
    uint8_t repeated = 0;  // as simd::Loop has it
    Role role = Role::kMap;
    uint16_t inputs[3] = {};
    uint16_t output = 0;
    uint16_t detail = 0;  // an index into `chains`, `gathers` or `tails`
    simd::Loop map = nullptr;
  };

  // Lays scattered elements out in a register. The last run has one step for each of the tile's.
  struct Gather {
    std::vector<Run> runs;
    bool is_bool = false;
  };

  // A reduction across tiles. Each part of the loop has `width` totals, from `first_total` on.
  struct Tail {
    Role role;
    int stream;
    int64_t width;
    int64_t first_total;
  };

  // A value to store, and those of the same size whose buffers it may have if they are free.
  struct Output {
    int value;
    int stream;
    std::vector<int> may_overwrite;
  };

  // `bases` has the start of each stream's value.
  void Execute(char* const* bases) const;

  // A tile is up to `chunk` steps along outer[0], each of `block` elements.
  std::vector<int64_t> outer;
  int64_t block = 1;
  int64_t chunk = 1;
  int64_t tiles = 1;
  int64_t size = 1;
  int64_t row = 1;
  int64_t rows_in_block = 1;
  double cost = 0;  // CPU cycles an element

  std::vector<Stream> streams;
  std::vector<Output> outputs;
  std::vector<Instruction> prologue;  // fills the registers that are the same for every tile
  std::vector<Instruction> code;
  // The same, for tiles that are whole blocks of a chain. Empty if there are none such.
  std::vector<Instruction> chained_code;
  std::vector<std::vector<simd::ChainStep>> chains;
  std::vector<Gather> gathers;
  std::vector<Tail> tails;
  int64_t num_totals = 0;
  int num_registers = 0;
  int64_t register_bytes = 0;
};

// The tasks that share a loop, and the places at which its index space must be cut into axes for
// each of their accesses to have one stride for each axis.
class LoopGroup {
 public:
  // Adds the task if it fits with the others. Tasks come last first.
  bool TryAdd(const Task& task);
  // `is_stored` is by value, and says which are needed outside the loop that makes them.
  Loop Build(const Dataflow& flow, const std::vector<bool>& is_stored) const;

  const Task& last() const { return *tasks_.front(); }

 private:
  friend class LoopBuilder;

  std::vector<const Task*> tasks_;
  int64_t size_ = 0;
  int64_t row_ = 0;
  std::vector<int64_t> cuts_;  // the elements inside each axis, and each divides the next
};

// Whether the reader could take the writer's result from a register, were they in one loop.
bool ReadsInStep(const Task& reader, const Access& access, const Task& writer);

}  // namespace tfcore::fusion
