// The output is cut into tiles, each one call of the loop. Over a tile, an input is contiguous, or
// one value, or else is gathered into a buffer first. Tiles span several axes only where the
// innermost is too short to repay a call.
#include "ops/common/broadcast_loop.h"

#include <algorithm>
#include <cstring>

#include "base/thread_pool.h"

namespace tfcore {
namespace {

constexpr int64_t kShortRow = 15;
constexpr int64_t kManyRows = 32;
constexpr int64_t kGatheredTile = 512;
constexpr int64_t kPlainTile = 4096;
constexpr int kMaxGatheredBytes = 16;
// Axes of extent 1 are dropped, so no more than this fit in a tensor's size.
constexpr int kMaxAxes = 64;

struct Call {
  simd::Loop loop;
  double cost;
  int arity;
  unsigned repeated;
  const char* inputs[kMaxLoopInputs];
  int64_t input_bytes[kMaxLoopInputs];
  char* output;
  int64_t output_bytes;
};

// For inputs that are each as large as the output, or one value.
void RunFlat(const Call& call, int64_t size) {
  constexpr int64_t kUnit = 64;  // Threads start on whole vectors and cache lines.
  ParallelFor((size + kUnit - 1) / kUnit, call.cost * kUnit, [&](int64_t begin, int64_t end) {
    const int64_t first = begin * kUnit;
    const void* inputs[kMaxLoopInputs];
    for (int i = 0; i < call.arity; ++i) {
      inputs[i] = call.inputs[i] + (call.repeated >> i & 1 ? 0 : first * call.input_bytes[i]);
    }
    call.loop(inputs, call.repeated, call.output + first * call.output_bytes,
              std::min(end * kUnit, size) - first);
  });
}

template <size_t kBytes>
void GatherAs(const char* from, const uint16_t* offsets, int64_t count, char* to) {
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(to + i * kBytes, from + offsets[i] * kBytes, kBytes);
  }
}

void Gather(int64_t bytes, const char* from, const uint16_t* offsets, int64_t count, char* to) {
  switch (bytes) {
    case 1:
      return GatherAs<1>(from, offsets, count, to);
    case 2:
      return GatherAs<2>(from, offsets, count, to);
    case 4:
      return GatherAs<4>(from, offsets, count, to);
    case 8:
      return GatherAs<8>(from, offsets, count, to);
    default:
      return GatherAs<kMaxGatheredBytes>(from, offsets, count, to);
  }
}

class Tiling {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the arrays are filled as far as used.
  Tiling(const Call& call, std::span<const Tensor* const> inputs, const Tensor& output)
      : call_(call) {
    MergeAxes(inputs, output.shape());
    const bool plain = std::all_of(inputs.begin(), inputs.end(),
                                   [](const Tensor* x) { return kPlainTypes.Has(x->dtype()); });
    if (plain && RepaysGathering(output.size())) {
      while (split_ + 1 < rank_ && block_ * axes_[split_].extent <= kGatheredTile) {
        block_ *= axes_[split_++].extent;
      }
    }
    chunk_ = std::min(axes_[split_].extent, split_ > 0 ? kGatheredTile / block_ : kPlainTile);
    for (int i = 0; i < call_.arity; ++i) Classify(i);
  }

  void Run() const {
    int64_t tiles = TilesPerLine();
    for (int axis = split_ + 1; axis < rank_; ++axis) tiles *= axes_[axis].extent;
    const double tile_cost = (call_.cost + (gathered_ ? 0.5 : 0)) * double(block_ * chunk_) + 20;
    ParallelFor(tiles, tile_cost, [this](int64_t begin, int64_t end) { RunTiles(begin, end); });
  }

 private:
  struct Axis {
    int64_t extent;
    int64_t stride[kMaxLoopInputs];  // in elements; 0 where the input is broadcast
  };

  // Lists the axes, innermost first, with neighbours that broadcast alike merged.
  void MergeAxes(std::span<const Tensor* const> inputs, const Shape& shape) {
    int64_t next_stride[kMaxLoopInputs] = {1, 1, 1};
    for (int back = 1; back <= shape.rank(); ++back) {
      Axis axis = {shape[shape.rank() - back], {}};
      if (axis.extent == 1) continue;
      bool merges = rank_ > 0;
      for (int i = 0; i < call_.arity; ++i) {
        const Shape& own = inputs[i]->shape();
        if (back <= own.rank() && own[own.rank() - back] != 1) {
          axis.stride[i] = next_stride[i];
          next_stride[i] *= axis.extent;
        }
        merges = merges && (axis.stride[i] == 0) == (axes_[rank_ - 1].stride[i] == 0);
      }
      if (merges) {
        axes_[rank_ - 1].extent *= axis.extent;
      } else {
        axes_[rank_++] = axis;
      }
    }
  }

  // A row that many tiles share is gathered once, which pays for longer rows than other gathers do.
  bool RepaysGathering(int64_t size) const {
    const Axis& row = axes_[0];
    if (size <= kManyRows * row.extent) return false;
    const bool shared = std::count(row.stride, row.stride + call_.arity, 1) == call_.arity &&
                        axes_[1].extent > kManyRows;
    return row.extent <= (shared ? kGatheredTile / 4 : kShortRow);
  }

  void Classify(int input) {
    int broadcast_axes = 0;
    for (int axis = 0; axis <= split_; ++axis) broadcast_axes += axes_[axis].stride[input] == 0;
    if (broadcast_axes > split_) {
      repeated_ |= 1U << input;
    } else if (broadcast_axes > 0) {
      gathered_ |= 1U << input;
      uint16_t* offsets = offsets_[input];
      offsets[0] = 0;
      int64_t filled = 1;
      for (int axis = 0; axis <= split_; ++axis) {
        const int64_t end = filled * (axis == split_ ? chunk_ : axes_[axis].extent);
        for (int64_t i = filled; i < end; ++i) {
          offsets[i] = static_cast<uint16_t>(offsets[i - filled] + axes_[axis].stride[input]);
        }
        filled = end;
      }
    }
  }

  int64_t TilesPerLine() const { return (axes_[split_].extent + chunk_ - 1) / chunk_; }

  // A position along the axes from `split_` outwards, and each input's offset there.
  struct Cursor {
    int64_t index[kMaxAxes];
    int64_t offset[kMaxLoopInputs] = {};
  };

  void Move(Cursor& cursor, int axis, int64_t steps) const {
    cursor.index[axis] += steps;
    for (int i = 0; i < kMaxLoopInputs; ++i) cursor.offset[i] += steps * axes_[axis].stride[i];
  }

  // Returns the offset of the tile in the output.
  int64_t Seek(Cursor& cursor, int64_t tile) const {
    std::fill(cursor.index, cursor.index + rank_, 0);
    if (tile == 0) return 0;
    int64_t line = tile / TilesPerLine();
    Move(cursor, split_, tile % TilesPerLine() * chunk_);
    const int64_t start = (line * axes_[split_].extent + cursor.index[split_]) * block_;
    for (int axis = split_ + 1; axis < rank_; line /= axes_[axis++].extent) {
      Move(cursor, axis, line % axes_[axis].extent);
    }
    return start;
  }

  void RunTiles(int64_t begin, int64_t end) const {
    alignas(64) char buffers[kMaxLoopInputs][kGatheredTile * kMaxGatheredBytes];
    // What each buffer holds. A broadcast row is gathered once, not for every tile.
    struct {
      const char* from = nullptr;
      int64_t count = 0;
    } held[kMaxLoopInputs];
    const int stepping_axis = TilesPerLine() == 1 && split_ + 1 < rank_ ? split_ + 1 : split_;
    Cursor cursor;
    char* output = call_.output + Seek(cursor, begin) * call_.output_bytes;
    for (int64_t tile = begin; tile < end; ++tile) {
      const int64_t steps = std::min(chunk_, axes_[split_].extent - cursor.index[split_]);
      const int64_t count = steps * block_;
      const void* inputs[kMaxLoopInputs];
      for (int i = 0; i < call_.arity; ++i) {
        const char* from = call_.inputs[i] + cursor.offset[i] * call_.input_bytes[i];
        inputs[i] = from;
        if (!(gathered_ >> i & 1)) continue;
        inputs[i] = buffers[i];
        if (held[i].from == from && held[i].count >= count) continue;
        Gather(call_.input_bytes[i], from, offsets_[i], count, buffers[i]);
        held[i] = {from, count};
      }
      call_.loop(inputs, repeated_, output, count);
      output += count * call_.output_bytes;
      int axis = stepping_axis;
      Move(cursor, axis, axis == split_ ? steps : 1);
      while (cursor.index[axis] == axes_[axis].extent && axis + 1 < rank_) {
        Move(cursor, axis, -axes_[axis].extent);
        Move(cursor, ++axis, 1);
      }
    }
  }

  const Call& call_;
  Axis axes_[kMaxAxes];
  int rank_ = 0;
  // A tile is all of the axes inside `split_`, `block_` elements, times `chunk_` steps along it.
  int split_ = 0;
  int64_t block_ = 1;
  int64_t chunk_ = 0;
  unsigned repeated_ = 0;
  unsigned gathered_ = 0;
  uint16_t offsets_[kMaxLoopInputs][kGatheredTile];
};

}  // namespace

void BroadcastLoop(simd::Loop loop, double cost, std::span<const Tensor* const> inputs,
                   Tensor& output) {
  constexpr double kCyclesForOneThread = 8000;
  const int64_t size = output.size();
  if (size == 0) return;
  const int arity = static_cast<int>(inputs.size());
  const void* data[kMaxLoopInputs];
  unsigned repeated = 0;
  bool flat = true;
  for (int i = 0; i < arity; ++i) {
    data[i] = inputs[i]->data();
    if (inputs[i]->size() == size) continue;
    repeated |= 1U << i;
    flat = flat && inputs[i]->size() == 1;
  }
  if (flat && static_cast<double>(size) * cost < kCyclesForOneThread) {
    return loop(data, repeated, output.data(), size);
  }

  Call call = {.loop = loop, .cost = cost, .arity = arity, .repeated = repeated};
  for (int i = 0; i < arity; ++i) {
    call.inputs[i] = inputs[i]->data<char>();
    call.input_bytes[i] = static_cast<int64_t>(SizeOf(inputs[i]->dtype()));
  }
  call.output = output.data<char>();
  call.output_bytes = static_cast<int64_t>(SizeOf(output.dtype()));
  flat ? RunFlat(call, size) : Tiling(call, inputs, output).Run();
}

}  // namespace tfcore
