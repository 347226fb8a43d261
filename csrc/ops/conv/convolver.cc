#include "ops/conv/convolver.h"

#include <algorithm>

#include "base/thread_pool.h"
#include "core/copy.h"

namespace tfcore {
namespace {

using simd::ConvGeometry;

Tensor MoveAxis(const Tensor& tensor, int from, int to) {
  if (from == to) return tensor;
  Shape order;
  for (int axis = 0; axis < tensor.rank(); ++axis) order.Append(axis);
  return Transpose(tensor, order.Erase(from).Insert(to, from).dims());
}

// The input pixel under a tap of an output pixel, each counted in row-major order, or else -1.
int64_t SourcePixel(const ConvGeometry& g, int64_t pixel, int64_t tap) {
  int64_t source = 0;
  int64_t stride = 1;
  for (const simd::ConvAxis* axis : {&g.x, &g.y, &g.z}) {
    const int64_t position = axis->Source(pixel % axis->output, tap % axis->taps);
    if (!axis->Holds(position)) return -1;
    source += position * stride;
    stride *= axis->input;
    pixel /= axis->output;
    tap /= axis->taps;
  }
  return source + pixel * stride;
}

void ConvolveIntegers(const ConvGeometry& g, const int32_t* input, const int32_t* filter,
                      int32_t* output) {
  const int64_t inputs = g.in_channels / g.groups;
  const int64_t outputs = g.out_channels / g.groups;
  const auto cost = static_cast<double>(g.taps() * inputs * g.out_channels);
  ParallelFor(g.output_pixels(), cost, [&](int64_t begin, int64_t end) {
    for (int64_t pixel = begin; pixel < end; ++pixel) {
      int32_t* sums = output + pixel * g.out_channels;
      std::fill_n(sums, g.out_channels, 0);
      for (int64_t tap = 0; tap < g.taps(); ++tap) {
        const int64_t source = SourcePixel(g, pixel, tap);
        for (int64_t c = 0; source >= 0 && c < g.in_channels; ++c) {
          const int32_t value = input[source * g.in_channels + c];
          const int32_t* weights = filter + (tap * inputs + c % inputs) * g.out_channels;
          const int64_t first = c / inputs * outputs;
          for (int64_t j = first; j < first + outputs; ++j) sums[j] += value * weights[j];
        }
      }
    }
  });
}

template <typename T>
void Convolve(ConvGeometry g, const Tensor& input, const Tensor& raw,
              const std::optional<simd::ConvFilter<T>>& packed, const simd::Output<T>& out) {
  if (!IsDepthwise(g)) return packed.value().Convolve(g, input.data<T>(), out);
  const Tensor repeated = RepeatChannels(input, g);
  simd::DepthwiseConvolve(g, repeated.data<T>(), raw.data<T>(), out);
}

}  // namespace

ConvGeometry MakeGeometry(const ConvRule& rule, const Shape& input, const Shape& filter,
                          const Shape& output) {
  ConvGeometry g = {.batch = input.num_elements(0, rule.batch_rank()),
                    .in_channels = input[rule.ChannelAxis()],
                    .out_channels = output[rule.ChannelAxis()]};
  g.groups = rule.is_depthwise() ? g.in_channels : g.in_channels / filter.dim(-2);
  simd::ConvAxis* axes[] = {&g.z, &g.y, &g.x};
  for (int i = 0; i < rule.spatial_rank(); ++i) {
    const int64_t from = input[rule.SpatialAxis(i)];
    const int64_t to = output[rule.SpatialAxis(i)];
    *axes[3 - rule.spatial_rank() + i] = {.input = from,
                                          .output = to,
                                          .taps = filter[i],
                                          .stride = rule.axis(i).stride,
                                          .dilation = rule.axis(i).dilation,
                                          .padding = rule.PaddingBefore(i, from, filter[i], to)};
  }
  return g;
}

Tensor ToChannelsLast(const ConvRule& rule, const Tensor& image) {
  return MoveAxis(image, rule.ChannelAxis(), image.rank() - 1);
}

Tensor FromChannelsLast(const ConvRule& rule, const Tensor& image) {
  return MoveAxis(image, image.rank() - 1, rule.ChannelAxis());
}

Shape ChannelsLastShape(const ConvRule& rule, const Shape& image) {
  return Shape(image).Erase(rule.ChannelAxis()).Append(image[rule.ChannelAxis()]);
}

bool IsDepthwise(const ConvGeometry& g) {
  return g.groups > 1 && g.groups == g.in_channels && g.z.IsIdentity();
}

bool RepeatsChannels(const ConvGeometry& g) {
  return IsDepthwise(g) && g.out_channels != g.in_channels;
}

Tensor RepeatChannels(const Tensor& input, ConvGeometry& g) {
  const int64_t copies = g.out_channels / g.in_channels;
  g.groups = g.in_channels = g.out_channels;
  if (copies == 1) return input;
  return BroadcastTo(input.Reshaped({input.size(), 1}), {input.size(), copies});
}

Convolver::Convolver(const Tensor& filter, int64_t out_channels, bool reused) {
  const bool depthwise_op = out_channels != filter.dim(-1);
  const int64_t rows = filter.size() / out_channels;
  if (depthwise_op || filter.dim(-2) == 1 || filter.dtype() == DType::kInt32) raw_ = filter;
  if (depthwise_op) return;
  if (filter.dtype() == DType::kFloat32) {
    floats_.emplace(filter.data<float>(), rows, out_channels, reused);
  } else if (filter.dtype() == DType::kFloat64) {
    doubles_.emplace(filter.data<double>(), rows, out_channels, reused);
  }
}

void Convolver::Apply(const ConvGeometry& g, const Tensor& input,
                      const simd::Output<float>& out) const {
  Convolve(g, input, raw_, floats_, out);
}

void Convolver::Apply(const ConvGeometry& g, const float* input,
                      const simd::Output<float>& out) const {
  if (IsDepthwise(g)) return simd::DepthwiseConvolve(g, input, raw_.data<float>(), out);
  floats_.value().Convolve(g, input, out);
}

void Convolver::Apply(const ConvGeometry& g, const Tensor& input, Tensor& output) const {
  if (input.dtype() == DType::kFloat32) {
    Apply(g, input, {output.data<float>(), g.out_channels});
  } else if (input.dtype() == DType::kFloat64) {
    Convolve(g, input, raw_, doubles_, {output.data<double>(), g.out_channels});
  } else {
    ConvolveIntegers(g, input.data<int32_t>(), raw_.data<int32_t>(), output.data<int32_t>());
  }
}

}  // namespace tfcore
