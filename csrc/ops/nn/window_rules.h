// The sliding windows of pooling, dilation and patch extraction, for inference and kernels alike.
#pragma once

#include <algorithm>

#include "core/op_def.h"
#include "scalar/axes.h"

namespace tfcore {

// A window on a channels-last tensor [batch, depth, height, width, channels]. Images have depth 1.
// Output rows, of `width.output` pixels, are numbered through the whole batch.
struct WindowGrid {
  struct Row {
    int64_t image;
    int64_t z;
    int64_t y;
  };

  int64_t rows() const { return batch * depth.output * height.output; }
  Row row(int64_t index) const {
    return {index / height.output / depth.output, index / height.output % depth.output,
            index % height.output};
  }
  // Of an input pixel's first element.
  int64_t Offset(int64_t image, int64_t z, int64_t y, int64_t x) const {
    return (((image * depth.input + z) * height.input + y) * width.input + x) * channels;
  }
  // How many input elements an output row reads, at most.
  double RowCost() const;

  int64_t batch;
  int64_t channels;
  WindowAxis depth;
  WindowAxis height;
  WindowAxis width;
};

class WindowRule {
 public:
  // Sizes and strides have one entry for each axis of the input, or none if they are unknown.
  // The padding, the rates and the data format come from the node.
  WindowRule(const NodeSpec& node, std::span<const int64_t> sizes,
             std::span<const int64_t> strides);
  // From the attributes alone.
  explicit WindowRule(const NodeSpec& node);

  int rank() const { return rank_; }
  bool channels_first() const { return channels_first_; }
  // The number of positions of the window, along each axis.
  Shape OutputShape(const Shape& input) const;
  // A window over the channels becomes one over the width of a one-channel image.
  WindowGrid Grid(const Shape& input) const;

 private:
  void Read(std::span<const int64_t> values, const char* name, int64_t WindowAxis::* field);
  void ReadExplicitPadding(const std::vector<int64_t>& values);
  void CheckBatchAndChannels(bool may_span_channels) const;
  WindowAxis Place(int axis, int64_t input) const;
  int channel_axis() const { return channels_first_ ? 1 : rank_ - 1; }

  int rank_;
  bool channels_first_ = false;
  bool same_padding_;
  WindowAxis axes_[5];
};

// The rule of a Dilation2D node with a filter of this shape.
WindowRule DilationRule(const NodeSpec& node, const Shape& filter);

}  // namespace tfcore
