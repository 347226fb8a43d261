// Separable resampling: each output pixel is a weighted sum of input pixels along either axis.
#pragma once

#include <vector>

#include "core/kernel.h"

namespace tfcore {

// The input pixels and weights for each output position of one axis.
class Taps {
 public:
  struct Tap {
    int64_t index;
    float weight;
  };

  explicit Taps(int64_t input_size) : input_size_(input_size) {}

  int64_t input_size() const { return input_size_; }
  int64_t total() const { return std::ssize(taps_); }
  std::span<const Tap> operator[](int64_t position) const {
    return {taps_.data() + starts_[position], taps_.data() + starts_[position + 1]};
  }

  // Adds to the current position. An index beyond an edge stands for the pixel on that edge.
  void Add(int64_t index, float weight);
  // Makes the current position's weights sum to 1, or drops them if they sum to nothing.
  void Normalize();
  void NextPosition() { starts_.push_back(total()); }

 private:
  int64_t input_size_;
  std::vector<Tap> taps_;
  std::vector<int64_t> starts_ = {0};
};

// Keys' cubic convolution kernel at a distance from 0 to 2. `slope` is its derivative at 1.
inline double CubicWeight(double x, double slope) {
  return x < 1 ? ((slope + 2) * x - (slope + 3)) * x * x + 1 : slope * (((x - 5) * x + 8) * x - 4);
}

// Checks the images in input 0, which need pixels and channels, and allocates output 0.
Tensor& AllocateResampled(KernelContext& ctx);

// The rows of a batch of images as float32. Converting them one by one spares a copy of the batch.
class FloatRows {
 public:
  explicit FloatRows(const Tensor& images);
  // Valid until the next call.
  const float* operator[](int64_t row);

 private:
  Tensor rows_;
  Tensor converted_;
};

// The images are of any real dtype, and the output of float32.
void Resample(const Tensor& images, const Taps& rows, const Taps& columns, Tensor& output);

}  // namespace tfcore
