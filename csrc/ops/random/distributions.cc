#include "ops/random/distributions.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "base/thread_pool.h"
#include "core/convert.h"
#include "ops/random/sampling.h"

namespace tfcore::random {
namespace {

// Draws a block's worth at a time and hands it out from the end, which gives TensorFlow's samples.
class Draws {
 public:
  explicit Draws(Philox stream) : stream_(stream) {}

  double Uniform() {
    if (uniforms_left_ == 0) uniforms_ = NextPair(), uniforms_left_ = 2;
    return uniforms_[--uniforms_left_];
  }

  double Normal() {
    if (normals_left_ == 0) {
      const auto [first, second] = NextPair();
      const double radius = std::sqrt(-2 * std::log(std::max(first, 1e-7)));
      const double angle = 2 * std::numbers::pi * second;
      normals_ = {std::sin(angle) * radius, std::cos(angle) * radius};
      normals_left_ = 2;
    }
    return normals_[--normals_left_];
  }

 private:
  std::array<double, 2> NextPair() {
    const Philox::Block block = stream_.NextBlock();
    const auto from = [](uint64_t high, uint64_t low) {
      return std::bit_cast<double>(uint64_t{1023} << 52 | (high & 0xfffff) << 32 | low) - 1;
    };
    return {from(block[0], block[1]), from(block[2], block[3])};
  }

  Philox stream_;
  std::array<double, 2> uniforms_{}, normals_{};
  int uniforms_left_ = 0, normals_left_ = 0;
};

// Marsaglia and Tsang, "A simple method for generating gamma variables", 2000.
double Gamma(double alpha, Draws& draws) {
  if (!(alpha > 0) || std::isinf(alpha)) return alpha < 0 ? NAN : alpha;
  if (alpha == 1) return -std::log1p(-draws.Uniform());
  const double d = alpha + (alpha < 1 ? 2.0 / 3 : -1.0 / 3), c = 1 / (3 * std::sqrt(d));
  for (;;) {
    const double x = draws.Normal(), root = 1 + c * x, v = root * root * root;
    if (root <= 0) continue;
    const double u = draws.Uniform(), square = x * x;
    if (u < 1 - 0.0331 * square * square || std::log(u) < square / 2 + d * (1 - v + std::log(v))) {
      return alpha < 1 ? d * v * std::pow(draws.Uniform(), 1 / alpha) : d * v;
    }
  }
}

// The logarithm of a Poisson distribution's probability of k. Stirling's series keeps the huge
// terms from cancelling.
double LogPoisson(double k, double rate) {
  if (k < 16) return k * std::log(rate) - rate - std::log(std::tgamma(k + 1));
  const double correction = (1.0 / 12 - 1 / (360 * k * k)) / k;
  return k - rate - k * std::log1p((k - rate) / rate) - std::log(2 * std::numbers::pi * k) / 2 -
         correction;
}

// Knuth's product for small rates; else Hormann, "The transformed rejection method for generating
// Poisson random variables", 1993.
double Poisson(double rate, Draws& draws) {
  if (!(rate >= 0) || std::isinf(rate)) return rate < 0 ? NAN : rate;
  if (rate < 10) {
    const double limit = std::exp(-rate);
    double count = 0, product = draws.Uniform();
    while (product > limit) product *= draws.Uniform(), ++count;
    return count;
  }
  const double b = 0.931 + 2.53 * std::sqrt(rate), a = -0.059 + 0.02483 * b;
  for (;;) {
    const double u = draws.Uniform() - 0.5, v = draws.Uniform(), margin = 0.5 - std::abs(u);
    const double k = std::floor((2 * a / margin + b) * u + rate + 0.43);
    if (margin >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return k;
    if (k < 0 || (margin < 0.013 && v > margin)) continue;
    const double height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
    if (std::log(height) <= LogPoisson(k, rate)) return k;
  }
}

// What Stirling's formula for log(k!) leaves out.
double StirlingError(double k) {
  const double n = k + 1;
  if (k >= 16) return (1.0 / 12 - 1 / (360 * n * n)) / n;
  return std::log(std::tgamma(n)) - (k + 0.5) * std::log(n) + n -
         std::log(2 * std::numbers::pi) / 2;
}

// Hormann, "The generation of binomial random variates", 1993. For p <= 1/2 and n * p >= 10.
double BinomialByRejection(double n, double p, Draws& draws) {
  const double deviation = std::sqrt(n * p * (1 - p)), odds = p / (1 - p),
               mode = std::floor((n + 1) * p);
  const double b = 1.15 + 2.53 * deviation, a = -0.0873 + 0.0248 * b + 0.01 * p;
  for (;;) {
    const double u = draws.Uniform() - 0.5, v = draws.Uniform(), margin = 0.5 - std::abs(u);
    const double k = std::floor((2 * a / margin + b) * u + n * p + 0.5);
    if (margin >= 0.07 && v <= 0.92 - 4.2 / b) return k;
    if (k < 0 || k > n) continue;
    const double height = v * (2.83 + 5.1 / b) * deviation / (a / (margin * margin) + b);
    const auto part = [&](double x) {
      return (x + 0.5) * std::log((x + 1) / (odds * (n - x + 1))) + StirlingError(x) +
             StirlingError(n - x);
    };
    if (std::log(height) <= part(mode) - part(k) + (n + 1) * std::log1p((k - mode) / (n - k + 1)))
      return k;
  }
}

// With few successes, counts the geometric waits between them. Such a sample takes a shorter
// stretch of the stream.
double Binomial(double count, double p, Philox stream, int64_t number) {
  if (count <= 0 || p <= 0) return 0;
  if (p >= 1) return count;
  if (!(count < 0x1p63) || std::isnan(p)) return NAN;
  if (p > 0.5) return count - Binomial(count, 1 - p, stream, number);
  const bool has_many = count * p >= 10;
  Draws draws(stream.Skipped(number * (has_many ? kBlocksPerSample : 42)));
  if (has_many) return BinomialByRejection(count, p, draws);
  double trials = 0;
  for (int successes = 0;; ++successes) {
    trials += std::ceil(std::log(draws.Uniform()) / std::log1p(-p));
    if (trials > count) return successes;
  }
}

// The samples for one position of the parameters have consecutive stretches of the stream.
void Fill(const Shape& parameters, Tensor& result,
          FunctionRef<double(int64_t position, int64_t number)> sample) {
  const int outer = result.rank() - parameters.rank();
  TFC_REQUIRE(outer >= 0 && result.shape().Slice(outer) == parameters, "shape ", result.shape(),
              " must end with that of the parameters, ", parameters);
  if (result.size() == 0) return;
  Tensor wide = Tensor::Zeros(DType::kFloat64, result.shape());
  double* out = wide.data<double>();
  const int64_t positions = parameters.num_elements(), each = result.size() / positions;
  ParallelFor(result.size(), 400, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      out[i % each * positions + i / each] = sample(i / each, i);
    }
  });
  result = Convert(wide, result.dtype());
}

}  // namespace

void SampleGamma(const Tensor& alpha, Philox stream, Tensor& result) {
  const Tensor wide = Convert(alpha, DType::kFloat64);
  Fill(alpha.shape(), result, [&](int64_t i, int64_t number) {
    Draws draws(stream.Skipped(number * kBlocksPerSample));
    return Gamma(wide.data<double>()[i], draws);
  });
}

void SamplePoisson(const Tensor& rate, Philox stream, Tensor& result) {
  const Tensor wide = Convert(rate, DType::kFloat64);
  Fill(rate.shape(), result, [&](int64_t i, int64_t number) {
    Draws draws(stream.Skipped(number * kBlocksPerSample));
    return Poisson(wide.data<double>()[i], draws);
  });
}

void SampleBinomial(const Tensor& counts, const Tensor& probabilities, Philox stream,
                    Tensor& result) {
  const Tensor n = Convert(counts, DType::kFloat64), p = Convert(probabilities, DType::kFloat64);
  Fill(n.shape(), result, [&](int64_t i, int64_t number) {
    return Binomial(n.data<double>()[i], p.data<double>()[i], stream, number);
  });
}

}  // namespace tfcore::random
