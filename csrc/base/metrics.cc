#include "base/metrics.h"

#include <algorithm>
#include <cfloat>
#include <map>

#include "base/error.h"

namespace tfcore {
namespace {

struct Registry {
  Mutex mutex;
  std::map<std::string, Ref<Metric>> metrics;
  std::vector<Ref<Metric>> of_runtime;  // kept even if a user's metric takes the name
};

Registry& GetRegistry() {
  static auto* registry = new Registry;
  return *registry;
}

MetricCell& RuntimeCell(MetricSpec spec) {
  const Ref<Metric> metric = Metric::Create(std::move(spec));
  Lock lock(GetRegistry().mutex);
  GetRegistry().of_runtime.push_back(metric);
  return metric->Cell({});
}

}  // namespace

MetricCell::MetricCell(const std::vector<double>& limits)
    : histogram_{.min = DBL_MAX,
                 .max = -DBL_MAX,
                 .limits = limits,
                 .buckets = std::vector<double>(limits.size())} {}

void MetricCell::SetText(std::string text) {
  Lock lock(mutex_);
  text_ = std::move(text);
}

std::string MetricCell::text() const {
  Lock lock(mutex_);
  return text_;
}

void MetricCell::AddSample(double value) {
  Lock lock(mutex_);
  Histogram& h = histogram_;
  if (h.limits.empty()) return;
  // The last bucket also takes infinity and NaN.
  h.buckets[std::upper_bound(h.limits.begin(), h.limits.end() - 1, value) - h.limits.begin()] += 1;
  h.min = std::min(h.min, value);
  h.max = std::max(h.max, value);
  h.count += 1;
  h.sum += value;
  h.sum_squares += value * value;
}

Histogram MetricCell::histogram() const {
  Lock lock(mutex_);
  return histogram_;
}

struct Metric::State {
  Mutex mutex;
  std::map<std::vector<std::string>, MetricCell> cells;
};

Metric::Metric(MetricSpec spec) : spec_(std::move(spec)), state_(new State) {}

Metric::~Metric() { delete state_; }

Ref<Metric> Metric::Create(MetricSpec spec) {
  TFC_REQUIRE(!spec.name.empty(), "a metric needs a name");
  if (spec.kind == MetricSpec::Kind::kSampler) {
    std::vector<double>& limits = spec.limits;
    TFC_REQUIRE(!limits.empty(), "sampler '", spec.name, "' needs at least one bucket");
    if (limits.back() != DBL_MAX) limits.push_back(DBL_MAX);
    for (size_t i = 1; i < limits.size(); ++i) {
      TFC_REQUIRE(limits[i - 1] < limits[i], "the bucket limits of sampler '", spec.name,
                  "' must be finite and ascend, but limit ", i - 1, " is ", limits[i - 1]);
    }
  }
  auto metric = Ref<Metric>::Adopt(new Metric(std::move(spec)));
  Lock lock(GetRegistry().mutex);
  return GetRegistry().metrics[metric->spec_.name] = metric;
}

std::vector<Ref<Metric>> Metric::Listed() {
  Lock lock(GetRegistry().mutex);
  std::vector<Ref<Metric>> listed;
  for (const auto& [name, metric] : GetRegistry().metrics) listed.push_back(metric);
  return listed;
}

void Metric::Unlist() {
  Lock lock(GetRegistry().mutex);
  auto& metrics = GetRegistry().metrics;
  const auto found = metrics.find(spec_.name);
  if (found != metrics.end() && found->second.get() == this) metrics.erase(found);
}

MetricCell& Metric::Cell(std::vector<std::string> label_values) {
  TFC_REQUIRE(label_values.size() == spec_.labels.size(), "metric '", spec_.name, "' takes ",
              spec_.labels.size(), " labels, but got ", label_values.size());
  Lock lock(state_->mutex);
  return state_->cells.try_emplace(std::move(label_values), spec_.limits).first->second;
}

std::vector<std::pair<std::vector<std::string>, const MetricCell*>> Metric::Cells() const {
  Lock lock(state_->mutex);
  std::vector<std::pair<std::vector<std::string>, const MetricCell*>> cells;
  for (const auto& [labels, cell] : state_->cells) cells.emplace_back(labels, &cell);
  return cells;
}

std::vector<double> ExponentialLimits(double scale, double growth, int count) {
  constexpr int kMostBuckets = 1 << 20;
  TFC_REQUIRE(scale > 0 && (growth > 1 || count == 1) && count > 0 && count <= kMostBuckets,
              "exponential buckets need a scale above 0, a growth factor above 1 and a count from "
              "1 to ",
              kMostBuckets, ", but got ", scale, ", ", growth, " and ", count);
  std::vector<double> limits{scale};
  while (std::ssize(limits) < count) limits.push_back(limits.back() * growth);
  return limits;
}

MetricCell& RuntimeCounter(const char* name, const char* description) {
  return RuntimeCell({MetricSpec::Kind::kCounter, name, description});
}

MetricCell& RuntimeSampler(const char* name, const char* description) {
  return RuntimeCell(
      {MetricSpec::Kind::kSampler, name, description, {}, ExponentialLimits(1, 4, 16)});
}

}  // namespace tfcore
