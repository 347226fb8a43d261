#include "ops/image/resample.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "base/allocator.h"
#include "base/thread_pool.h"
#include "core/convert.h"
#include "ops/common/independent_loop.h"

namespace tfcore {
namespace {

void AddWeighted(double* sums, const float* values, double weight, int64_t count) {
  IndependentLoop(count, [=](int64_t i) { sums[i] += weight * values[i]; });
}

}  // namespace

void Taps::Add(int64_t index, float weight) {
  taps_.push_back({std::clamp<int64_t>(index, 0, input_size_ - 1), weight});
}

void Taps::Normalize() {
  double sum = 0;
  for (int64_t i = starts_.back(); i < total(); ++i) sum += taps_[i].weight;
  if (std::abs(sum) < 1000 * FLT_MIN) taps_.resize(starts_.back());
  for (int64_t i = starts_.back(); i < total(); ++i) taps_[i].weight /= static_cast<float>(sum);
}

Tensor& AllocateResampled(KernelContext& ctx) {
  const Shape shape = ctx.InferShapes()[0];
  const Shape& images = ctx.input(0).shape();
  TFC_REQUIRE(images.num_elements(1, 4) > 0, "the images' height, width and channels must be ",
              "positive, but the batch has shape ", images);
  return ctx.Allocate(0, shape);
}

FloatRows::FloatRows(const Tensor& images)
    : rows_(images.Reshaped({images.dim(0) * images.dim(1), images.dim(2) * images.dim(3)})) {}

const float* FloatRows::operator[](int64_t row) {
  if (rows_.dtype() == DType::kFloat32) return rows_.data<float>() + row * rows_.shape()[1];
  converted_ = Convert(rows_.Row(row), DType::kFloat32);
  return converted_.data<float>();
}

void Resample(const Tensor& images, const Taps& rows, const Taps& columns, Tensor& output) {
  const int64_t channels = images.dim(3), row_size = images.dim(2) * channels;
  const int64_t height = output.dim(1), width = output.dim(2);
  const auto cost =
      static_cast<double>(rows.total() / height * row_size + columns.total() * channels);
  ParallelFor(output.dim(0) * height, cost, [&](int64_t begin, int64_t end) {
    FloatRows source(images);
    const AlignedArray<double> blended(row_size);
    for (int64_t row = begin; row < end; ++row) {
      std::fill_n(blended.data(), row_size, 0.0);
      for (const auto [y, weight] : rows[row % height]) {
        AddWeighted(blended.data(), source[row / height * rows.input_size() + y], weight, row_size);
      }
      float* out = output.data<float>() + row * width * channels;
      for (int64_t x = 0; x < width; ++x) {
        for (int64_t c = 0; c < channels; ++c) {
          double sum = 0;
          for (const auto [index, weight] : columns[x])
            sum += weight * blended[index * channels + c];
          *out++ = static_cast<float>(sum);
        }
      }
    }
  });
}

}  // namespace tfcore
