// The attributes and shapes of convolutions, for inference and for the kernels alike.
#pragma once

#include "core/op_def.h"

namespace tfcore {

// Serves every op of the family: the forward ones, their gradients and the fused ones.
class ConvRule {
 public:
  explicit ConvRule(const NodeSpec& node);

  struct Axis {
    int64_t stride = 1;
    int64_t dilation = 1;
    int64_t before = 0;  // explicit padding
    int64_t after = 0;
  };

  int spatial_rank() const { return spatial_rank_; }
  int batch_rank() const { return batch_rank_; }
  bool channels_first() const { return channels_first_; }
  bool is_depthwise() const { return depthwise_; }
  const Axis& axis(int index) const { return axes_[index]; }
  // Positions in an image's shape.
  int SpatialAxis(int index) const { return batch_rank_ + channels_first_ + index; }
  int ChannelAxis() const { return batch_rank_ + (channels_first_ ? 0 : spatial_rank_); }

  Shape OutputShape(const Shape& input, const Shape& filter) const;
  // Throws unless the gradient has the shape of the output.
  void CheckGradient(const Shape& input, const Shape& filter, const Shape& gradient) const;
  // The shape that `input_sizes` asks for. Conv2DBackpropInput may give height and width alone.
  Shape InputShape(const Shape& sizes, const Shape& filter, const Shape& gradient) const;
  int64_t PaddingBefore(int index, int64_t input, int64_t taps, int64_t output) const;

 private:
  void ReadSteps(const std::vector<int64_t>& values, const char* name, int64_t Axis::* field);
  void ReadExplicitPadding(const std::vector<int64_t>& values);
  int64_t OutputSize(int index, int64_t input, int64_t taps) const;
  int64_t OutputChannels(int64_t channels, const Shape& filter) const;
  int image_rank() const { return batch_rank_ + spatial_rank_ + 1; }

  int spatial_rank_ = 2;
  int batch_rank_ = 1;
  int64_t groups_ = 1;  // as Conv states them; 1 leaves them to the shapes
  bool channels_first_ = false;
  bool depthwise_ = false;
  bool same_padding_ = false;
  Axis axes_[3];
};

}  // namespace tfcore
