// Audio features: spectrograms and mel-frequency cepstral coefficients.
#include <algorithm>
#include <numbers>

#include "base/thread_pool.h"
#include "core/kernel.h"
#include "ops/signal/fft.h"

namespace tfcore {
namespace {

// Frames are weighted by a periodic Hann window, and padded with zeros to a power of two.
void AudioSpectrogram(KernelContext& ctx) {
  Tensor& output = ctx.Allocate(0, ctx.InferShapes()[0]);
  if (output.size() == 0) return;
  const int64_t channels = output.dim(0), frames = output.dim(1), bins = output.dim(2);
  const int64_t stride = ctx.attrs().GetInt("stride");
  const bool squared = ctx.attrs().GetBool("magnitude_squared");
  const int64_t window_size = ctx.attrs().GetInt("window_size");
  const AlignedArray<double> window(window_size + 1);
  const double step = 2 * std::numbers::pi / static_cast<double>(window_size);
  for (int64_t i = 0; i <= window_size / 2; ++i) {
    window[i] = window[window_size - i] = 0.5 - 0.5 * std::cos(step * static_cast<double>(i));
  }
  const int64_t fft_length = 2 * (bins - 1);
  const RealFftPlan plan(fft_length);

  ParallelFor(channels * frames, FftCost(bins), [&](int64_t begin, int64_t end) {
    const AlignedArray<double> signal(fft_length);
    const AlignedArray<Complex128> spectrum(bins), scratch(plan.scratch_size());
    std::fill_n(signal.data(), fft_length, 0.0);
    for (int64_t row = begin; row < end; ++row) {
      const float* samples =
          ctx.input(0).data<float>() + row % frames * stride * channels + row / frames;
      for (int64_t i = 0; i < window_size; ++i) signal[i] = samples[i * channels] * window[i];
      plan.Forward(signal.data(), spectrum.data(), scratch.data());
      float* out = output.data<float>() + row * bins;
      for (int64_t k = 0; k < bins; ++k) {
        const double re = spectrum[k].real(), im = spectrum[k].imag();
        const auto power = static_cast<float>(re * re + im * im);
        out[k] = squared ? power : std::sqrt(power);
      }
    }
  });
}

double Mel(double hertz) { return 1127 * std::log1p(hertz / 700); }

// The filters are triangles on the mel scale. Their corners are evenly spaced from the lower limit
// to the upper one, so that a bin feeds the two filters whose peaks lie on either side of it.
class Mfcc : public Kernel {
 public:
  explicit Mfcc(KernelSetup& setup)
      : lower_(setup.attrs().GetFloat("lower_frequency_limit")),
        upper_(setup.attrs().GetFloat("upper_frequency_limit")),
        filters_(setup.attrs().GetInt("filterbank_channel_count")),
        coefficients_(setup.attrs().GetInt("dct_coefficient_count")) {
    TFC_REQUIRE(lower_ >= 0 && lower_ < upper_, "the frequency limits must satisfy 0 <= lower < ",
                "upper, but are ", lower_, " and ", upper_);
    TFC_REQUIRE(coefficients_ > 0 && coefficients_ <= filters_,
                "dct_coefficient_count must be between 1 and filterbank_channel_count (", filters_,
                "), but is ", coefficients_);
    dct_ = AlignedArray<double>(CheckedMul(coefficients_, filters_));
    const auto size = static_cast<double>(filters_);
    for (int64_t k = 0; k < coefficients_; ++k) {
      for (int64_t i = 0; i < filters_; ++i) {
        const double angle = std::numbers::pi * static_cast<double>(k * (2 * i + 1)) / (2 * size);
        dct_[k * filters_ + i] = std::sqrt(2 / size) * std::cos(angle);
      }
    }
  }

  void Compute(KernelContext& ctx) override {
    Tensor& output = ctx.Allocate(0, ctx.InferShapes()[0]);
    const int64_t bins = ctx.input(0).dim(2);
    const int64_t sample_rate = ctx.input(1).ToInt();
    TFC_REQUIRE(bins > 1, "the spectrogram needs at least 2 frequency bins, but has ", bins);
    TFC_REQUIRE(sample_rate > 0, "sample_rate must be positive, but is ", sample_rate);
    if (output.size() == 0) return;
    const std::vector<Tap> taps = Taps(bins, static_cast<double>(sample_rate));
    const auto cost = static_cast<double>(10 * bins + (40 + coefficients_) * filters_);
    ParallelFor(output.size() / coefficients_, cost, [&](int64_t begin, int64_t end) {
      const AlignedArray<double> corners(filters_ + 2);
      for (int64_t row = begin; row < end; ++row) {
        Frame(taps, ctx.input(0).data<float>() + row * bins, corners.data(),
              output.data<float>() + row * coefficients_);
      }
    });
  }

 private:
  struct Tap {
    int64_t bin;
    int64_t corner;  // the one below the bin
    double share;    // of the one above
  };

  std::vector<Tap> Taps(int64_t bins, double sample_rate) const {
    const auto top = static_cast<double>(bins - 1);
    const double bin_width = 0.5 * sample_rate / top;
    const auto first = static_cast<int64_t>(std::min(1.5 + lower_ / bin_width, top + 1));
    const auto last = static_cast<int64_t>(std::min(upper_ / bin_width, top));
    const double origin = Mel(lower_);
    const double spacing = (Mel(upper_) - origin) / static_cast<double>(filters_ + 1);
    std::vector<Tap> taps;
    for (int64_t bin = first; bin <= last; ++bin) {
      const double position = (Mel(static_cast<double>(bin) * bin_width) - origin) / spacing;
      const int64_t corner = std::clamp<int64_t>(static_cast<int64_t>(position), 0, filters_);
      taps.push_back({bin, corner, position - static_cast<double>(corner)});
    }
    return taps;
  }

  void Frame(const std::vector<Tap>& taps, const float* power, double* corners, float* out) const {
    constexpr double kFloor = 1e-12;
    std::fill_n(corners, filters_ + 2, 0.0);
    for (const Tap& tap : taps) {
      const double magnitude = std::sqrt(double{power[tap.bin]});
      corners[tap.corner] += magnitude * (1 - tap.share);
      corners[tap.corner + 1] += magnitude * tap.share;
    }
    double* energies = corners + 1;  // the outermost corners are the peaks of no filter
    for (int64_t i = 0; i < filters_; ++i) energies[i] = std::log(std::max(energies[i], kFloor));
    for (int64_t k = 0; k < coefficients_; ++k) {
      double sum = 0;
      for (int64_t i = 0; i < filters_; ++i) sum += dct_[k * filters_ + i] * energies[i];
      out[k] = static_cast<float>(sum);
    }
  }

  double lower_;
  double upper_;
  int64_t filters_;
  int64_t coefficients_;
  AlignedArray<double> dct_;
};

}  // namespace

TFC_KERNELS(signal, audio) {
  TFC_KERNEL(AudioSpectrogram, AudioSpectrogram);
  TFC_KERNEL(Mfcc, Make<Mfcc>);
}

}  // namespace tfcore
