// Counters, gauges and samplers, of the runtime and of its users. Safe to use from any thread.
//
//   static MetricCell& loads = RuntimeCounter("/tfcore/models/loads", "Models loaded.");
//   loads.Increment();
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/mutex.h"
#include "base/ref.h"

namespace tfcore {

struct Histogram {
  double min = 0, max = 0, count = 0, sum = 0, sum_squares = 0;
  // Bucket i counts the values from limits[i - 1] up to, but without, limits[i].
  std::vector<double> limits, buckets;
};

// A metric's value for one choice of labels. The metric's kind says which part is in use.
class MetricCell {
 public:
  explicit MetricCell(const std::vector<double>& limits);

  void Increment(int64_t step = 1) { number_.fetch_add(step, std::memory_order_relaxed); }
  void SetNumber(int64_t number) { number_.store(number, std::memory_order_relaxed); }
  int64_t number() const { return number_.load(std::memory_order_relaxed); }

  void SetText(std::string text);
  std::string text() const;

  void AddSample(double value);
  Histogram histogram() const;

 private:
  std::atomic<int64_t> number_{0};
  mutable Mutex mutex_;
  std::string text_;
  Histogram histogram_;
};

struct MetricSpec {
  enum class Kind : uint8_t { kCounter, kIntGauge, kStringGauge, kBoolGauge, kSampler };

  Kind kind = Kind::kCounter;
  std::string name;
  std::string description;
  std::vector<std::string> labels;
  std::vector<double> limits;  // of a sampler's buckets, ascending; one more holds the rest
};

class Metric : public RefCounted {
 public:
  // Lists the metric under its name, in place of any other that has it. Throws on a bad spec.
  static Ref<Metric> Create(MetricSpec spec);
  // Sorted by name.
  static std::vector<Ref<Metric>> Listed();
  // Takes it off the list, which holds a reference until then.
  void Unlist();

  const MetricSpec& spec() const { return spec_; }
  // Made on first use; lives as long as the metric. Throws unless there is a value for each label.
  MetricCell& Cell(std::vector<std::string> label_values);
  // Sorted by label values.
  std::vector<std::pair<std::vector<std::string>, const MetricCell*>> Cells() const;

 private:
  explicit Metric(MetricSpec spec);
  ~Metric() override;
  struct State;

  const MetricSpec spec_;
  State* state_;
};

// scale, scale * growth, ... Throws kInvalidArgument unless those ascend.
std::vector<double> ExponentialLimits(double scale, double growth, int count);

// The one cell of a new metric that lives as long as the process.
MetricCell& RuntimeCounter(const char* name, const char* description);
// Likewise, with buckets that suit durations in microseconds.
MetricCell& RuntimeSampler(const char* name, const char* description);

}  // namespace tfcore
