#include <bit>

#include "core/op_registry.h"

namespace tfcore {
namespace {

int64_t DesiredSize(const AttrMap& attrs, const char* name) {
  const int64_t size = attrs.GetInt(name);
  TFC_REQUIRE(size >= -1, name, " must be a count, or -1 for the file's own, but is ", size);
  return size;
}

void DecodeWavShape(ShapeContext& context) {
  WithRank(context.input(0), 0, "contents");
  context.set_output(0, {DesiredSize(context.attrs(), "desired_samples"),
                         DesiredSize(context.attrs(), "desired_channels")});
  context.set_output(1, {});
}

void EncodeWavShape(ShapeContext& context) {
  WithRank(context.input(0), 2, "audio");
  WithRank(context.input(1), 0, "sample_rate");
  context.set_output(0, {});
}

void SpectrogramShape(ShapeContext& context) {
  const Shape audio = WithRank(context.input(0), 2);
  const int64_t window = context.attrs().GetInt("window_size");
  const int64_t stride = context.attrs().GetInt("stride");
  TFC_REQUIRE(window > 1 && window <= INT32_MAX, "window_size must be between 2 and ", INT32_MAX,
              ", but is ", window);
  TFC_REQUIRE(stride > 0, "stride must be positive, but is ", stride);
  int64_t frames = kUnknownDim;
  if (audio[0] != kUnknownDim) frames = audio[0] < window ? 0 : (audio[0] - window) / stride + 1;
  const auto fft_length = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(window)));
  context.set_output(0, {audio[1], frames, fft_length / 2 + 1});
}

void MfccShape(ShapeContext& context) {
  const Shape spectrogram = WithRank(context.input(0), 3, "spectrogram");
  WithRank(context.input(1), 0, "sample_rate");
  const int64_t count = context.attrs().GetInt("dct_coefficient_count");
  TFC_REQUIRE(count > 0, "dct_coefficient_count must be positive, but is ", count);
  context.set_output(0, {spectrogram[0], spectrogram[1], count});
}

}  // namespace

TFC_OPS(signal, audio) {
  ops.Add("DecodeWav")
      .In("contents: string")
      .Out("audio: float")
      .Out("sample_rate: int32")
      .Attr("desired_channels: int = -1")
      .Attr("desired_samples: int = -1")
      .ShapeFn(DecodeWavShape);
  ops.Add("EncodeWav")
      .In("audio: float")
      .In("sample_rate: int32")
      .Out("contents: string")
      .ShapeFn(EncodeWavShape);
  ops.Add("AudioSpectrogram")
      .In("input: float")
      .Out("spectrogram: float")
      .Attr("window_size: int")
      .Attr("stride: int")
      .Attr("magnitude_squared: bool = false")
      .ShapeFn(SpectrogramShape);
  ops.Add("Mfcc")
      .In("spectrogram: float")
      .In("sample_rate: int32")
      .Out("output: float")
      .Attr("upper_frequency_limit: float = 4000")
      .Attr("lower_frequency_limit: float = 20")
      .Attr("filterbank_channel_count: int = 40")
      .Attr("dct_coefficient_count: int = 13")
      .ShapeFn(MfccShape);
}

}  // namespace tfcore
