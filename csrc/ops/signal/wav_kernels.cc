// WAV files of 16-bit PCM samples.
#include <algorithm>
#include <cmath>

#include "core/kernel.h"

namespace tfcore {
namespace {

constexpr uint32_t kPcmFormat = 1;
constexpr uint32_t kExtensibleFormat = 0xfffe;  // the real format then follows the usual fields
constexpr int kSampleBytes = 2;
constexpr float kFullScale = 32768;

uint32_t ReadLittleEndian(std::string_view bytes, size_t offset, int size) {
  uint32_t value = 0;
  for (int i = 0; i < size; ++i)
    value |= uint32_t{static_cast<uint8_t>(bytes[offset + i])} << 8 * i;
  return value;
}

void AppendLittleEndian(std::string& bytes, int64_t value, int size) {
  for (int i = 0; i < size; ++i) bytes += static_cast<char>(value >> 8 * i);
}

struct Wav {
  int64_t channels = 0;
  int32_t sample_rate = 0;
  std::string_view samples;
};

void ReadFormat(std::string_view chunk, Wav& wav) {
  TFC_REQUIRE(chunk.size() >= 16, "the WAV file's format chunk has only ", chunk.size(), " bytes");
  uint32_t format = ReadLittleEndian(chunk, 0, 2);
  if (format == kExtensibleFormat && chunk.size() >= 26) format = ReadLittleEndian(chunk, 24, 2);
  const uint32_t bits = ReadLittleEndian(chunk, 14, 2);
  TFC_REQUIRE(format == kPcmFormat && bits == 8 * kSampleBytes,
              "only 16-bit PCM can be decoded, but the WAV file has ", bits,
              "-bit samples in format ", format);
  wav.channels = ReadLittleEndian(chunk, 2, 2);
  TFC_REQUIRE(wav.channels > 0, "the WAV file has no channels");
  const int64_t rate = ReadLittleEndian(chunk, 4, 4);
  const int64_t second_bytes = ReadLittleEndian(chunk, 8, 4);
  const int64_t frame_bytes = ReadLittleEndian(chunk, 12, 2);
  TFC_REQUIRE(frame_bytes == wav.channels * kSampleBytes && second_bytes == rate * frame_bytes,
              "the WAV file's header contradicts itself: ", wav.channels, " channels at ", rate,
              " Hz do not make ", frame_bytes, " bytes a frame and ", second_bytes, " a second");
  wav.sample_rate = static_cast<int32_t>(rate);
}

Wav ReadWav(std::string_view file) {
  TFC_REQUIRE(file.size() >= 12 && file.starts_with("RIFF") && file.substr(8, 4) == "WAVE",
              "the contents are not a WAV file: they lack the RIFF and WAVE marks");
  Wav wav;
  for (size_t offset = 12; offset + 8 <= file.size();) {
    const std::string_view name = file.substr(offset, 4);
    const size_t size = ReadLittleEndian(file, offset + 4, 4);
    const std::string_view chunk = file.substr(offset + 8, size);
    TFC_REQUIRE(chunk.size() == size, "the WAV file is cut short: the chunk at byte ", offset,
                " should have ", size, " bytes, but ", chunk.size(), " are left");
    if (name == "fmt ") ReadFormat(chunk, wav);
    if (name == "data") {
      TFC_REQUIRE(wav.channels > 0, "the WAV file has no format chunk before its samples");
      wav.samples = chunk;
      return wav;
    }
    offset += 8 + size + size % 2;
  }
  Fail(Code::kInvalidArgument, "the WAV file has no data chunk");
}

// Missing samples are silence, and missing channels repeat the last one.
void DecodeWav(KernelContext& ctx) {
  Shape shape = ctx.InferShapes()[0];
  const Wav wav = ReadWav(ctx.input(0).data<TString>()->view());
  const int64_t frames = static_cast<int64_t>(wav.samples.size()) / (wav.channels * kSampleBytes);
  if (shape[0] == kUnknownDim) shape[0] = frames;
  if (shape[1] == kUnknownDim) shape[1] = wav.channels;
  const int64_t channels = shape[1];
  const std::span<float> audio = ctx.Allocate(0, shape).span<float>();
  auto out = audio.begin();
  for (int64_t frame = 0; frame < frames && out != audio.end(); ++frame) {
    for (int64_t channel = 0; channel < channels; ++channel) {
      const int64_t index = frame * wav.channels + std::min(channel, wav.channels - 1);
      const uint32_t bits = ReadLittleEndian(wav.samples, index * kSampleBytes, kSampleBytes);
      *out++ = static_cast<float>(static_cast<int16_t>(bits)) / kFullScale;
    }
  }
  std::fill(out, audio.end(), 0.0f);
  ctx.set_output(1, Tensor::Scalar(wav.sample_rate));
}

void EncodeWav(KernelContext& ctx) {
  ctx.InferShapes();
  const Tensor& audio = ctx.input(0);
  const int64_t channels = audio.dim(1);
  const int64_t rate = ctx.input(1).ToInt();
  TFC_REQUIRE(channels > 0 && channels <= INT16_MAX, "a WAV file holds 1 to ", INT16_MAX,
              " channels, but the audio has ", channels);
  const int64_t frame_bytes = channels * kSampleBytes;
  TFC_REQUIRE(rate > 0 && rate * frame_bytes <= UINT32_MAX, "a WAV file of ", channels,
              " channels cannot have a sample_rate of ", rate);
  constexpr int64_t kHeaderBytes = 44;
  const int64_t file_bytes = kHeaderBytes + audio.size() * kSampleBytes;
  TFC_REQUIRE(file_bytes <= UINT32_MAX, audio.size(), " samples exceed a WAV file's 4 GiB");

  std::string file = "RIFF";
  file.reserve(file_bytes);
  AppendLittleEndian(file, file_bytes - 8, 4);
  file += "WAVEfmt ";
  AppendLittleEndian(file, 16, 4);
  AppendLittleEndian(file, kPcmFormat, 2);
  AppendLittleEndian(file, channels, 2);
  AppendLittleEndian(file, rate, 4);
  AppendLittleEndian(file, rate * frame_bytes, 4);
  AppendLittleEndian(file, frame_bytes, 2);
  AppendLittleEndian(file, int64_t{8} * kSampleBytes, 2);
  file += "data";
  AppendLittleEndian(file, file_bytes - kHeaderBytes, 4);
  for (const float sample : audio.span<float>()) {
    const float level = std::clamp(std::round(sample * kFullScale), -kFullScale, kFullScale - 1);
    AppendLittleEndian(file, std::isnan(level) ? 0 : static_cast<int64_t>(level), kSampleBytes);
  }
  ctx.set_output(0, Tensor::String(file));
}

}  // namespace

TFC_KERNELS(signal, wav) {
  TFC_KERNEL(DecodeWav, DecodeWav);
  TFC_KERNEL(EncodeWav, EncodeWav);
}

}  // namespace tfcore
