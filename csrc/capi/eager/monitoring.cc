// Every type of metric is a Metric, and every type of cell a MetricCell.
#include "tensorflow/c/eager/monitoring.h"

#include "base/metrics.h"
#include "capi/internal.h"
#include "proto/wire.h"

using namespace tfcore;
using namespace tfcore::capi;

struct TFE_MonitoringBuckets {
  double scale;
  double growth_factor;
  int count;
};

namespace {

using Kind = MetricSpec::Kind;
using Labels = std::initializer_list<const char*>;

std::vector<std::string> Strings(Labels labels) {
  std::vector<std::string> strings;
  for (const char* label : labels) strings.emplace_back(Text(label));
  return strings;
}

void* NewMetric(Kind kind, const char* name, const char* description, Labels labels,
                TF_Status* status, const TFE_MonitoringBuckets* buckets = nullptr) {
  return GuardOr<void*>(status, nullptr, [&] {
    MetricSpec spec{kind, std::string(Text(name)), std::string(Text(description)), Strings(labels)};
    if (kind == Kind::kSampler) {
      const auto& [scale, growth_factor, count] = Deref(buckets);
      spec.limits = ExponentialLimits(scale, growth_factor, count);
    }
    return Metric::Create(std::move(spec)).Leak();
  });
}

void DeleteMetric(void* metric) {
  if (metric) Ref<Metric>::Adopt(static_cast<Metric*>(metric))->Unlist();
}

void* GetCell(void* metric, Labels values) {
  return GuardOr<void*>(nullptr, nullptr,
                        [&] { return &Deref(static_cast<Metric*>(metric)).Cell(Strings(values)); });
}

MetricCell& CellOf(void* cell) { return *static_cast<MetricCell*>(cell); }

// Overwrites the buffer unread, as TensorFlow does: callers pass ones that they never initialised.
void Refill(TF_Buffer* buffer, FunctionRef<std::string()> bytes) {
  Guard(nullptr, [&] {
    Deref(buffer) = {};
    FillBuffer(buffer, bytes());
  });
}

std::string EncodeHistogram(const Histogram& histogram) {
  proto::Writer writer;
  uint32_t number = 0;
  for (double value :
       {histogram.min, histogram.max, histogram.count, histogram.sum, histogram.sum_squares}) {
    if (++number; value != 0) writer.Fixed64(number, std::bit_cast<uint64_t>(value));
  }
  for (std::span<const double> values : {histogram.limits, histogram.buckets}) {
    writer.Bytes(++number, {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }
  return writer.Take();
}

}  // namespace

#define TFC_PARAMETERS_0
#define TFC_PARAMETERS_1 , const char* a
#define TFC_PARAMETERS_2 TFC_PARAMETERS_1, const char* b
#define TFC_PARAMETERS_3 TFC_PARAMETERS_2, const char* c
#define TFC_PARAMETERS_4 TFC_PARAMETERS_3, const char* d

// The arguments after the count are the names of that many parameters.
#define TFC_METRIC_USE(Type, count, ...)                                             \
  void TFE_MonitoringDelete##Type##count(TFE_Monitoring##Type##count* metric) {      \
    DeleteMetric(metric);                                                            \
  }                                                                                  \
  TFE_Monitoring##Type##Cell* TFE_MonitoringGetCell##Type##count(                    \
      TFE_Monitoring##Type##count* metric TFC_PARAMETERS_##count) {                  \
    return static_cast<TFE_Monitoring##Type##Cell*>(GetCell(metric, {__VA_ARGS__})); \
  }

#define TFC_METRIC(Type, count, ...)                                                         \
  TFC_METRIC_USE(Type, count, __VA_ARGS__)                                                   \
  TFE_Monitoring##Type##count* TFE_MonitoringNew##Type##count(                               \
      const char* name, TF_Status* status, const char* description TFC_PARAMETERS_##count) { \
    return static_cast<TFE_Monitoring##Type##count*>(                                        \
        NewMetric(Kind::k##Type, name, description, {__VA_ARGS__}, status));                 \
  }

#define TFC_SAMPLER(count, ...)                                                        \
  TFC_METRIC_USE(Sampler, count, __VA_ARGS__)                                          \
  TFE_MonitoringSampler##count* TFE_MonitoringNewSampler##count(                       \
      const char* name, TFE_MonitoringBuckets* buckets, TF_Status* status,             \
      const char* description TFC_PARAMETERS_##count) {                                \
    return static_cast<TFE_MonitoringSampler##count*>(                                 \
        NewMetric(Kind::kSampler, name, description, {__VA_ARGS__}, status, buckets)); \
  }

TFC_METRIC(Counter, 0, )
TFC_METRIC(Counter, 1, a)
TFC_METRIC(Counter, 2, a, b)
TFC_METRIC(IntGauge, 0, )
TFC_METRIC(IntGauge, 1, a)
TFC_METRIC(IntGauge, 2, a, b)
TFC_METRIC(StringGauge, 0, )
TFC_METRIC(StringGauge, 1, a)
TFC_METRIC(StringGauge, 2, a, b)
TFC_METRIC(StringGauge, 3, a, b, c)
TFC_METRIC(StringGauge, 4, a, b, c, d)
TFC_METRIC(BoolGauge, 0, )
TFC_METRIC(BoolGauge, 1, a)
TFC_METRIC(BoolGauge, 2, a, b)
TFC_SAMPLER(0, )
TFC_SAMPLER(1, a)
TFC_SAMPLER(2, a, b)

void TFE_MonitoringCounterCellIncrementBy(TFE_MonitoringCounterCell* cell, int64_t step) {
  if (cell) CellOf(cell).Increment(step);
}

int64_t TFE_MonitoringCounterCellValue(TFE_MonitoringCounterCell* cell) {
  return cell ? CellOf(cell).number() : 0;
}

void TFE_MonitoringIntGaugeCellSet(TFE_MonitoringIntGaugeCell* cell, int64_t value) {
  if (cell) CellOf(cell).SetNumber(value);
}

int64_t TFE_MonitoringIntGaugeCellValue(TFE_MonitoringIntGaugeCell* cell) {
  return cell ? CellOf(cell).number() : 0;
}

void TFE_MonitoringBoolGaugeCellSet(TFE_MonitoringBoolGaugeCell* cell, bool value) {
  if (cell) CellOf(cell).SetNumber(value);
}

bool TFE_MonitoringBoolGaugeCellValue(TFE_MonitoringBoolGaugeCell* cell) {
  return cell && CellOf(cell).number() != 0;
}

void TFE_MonitoringStringGaugeCellSet(TFE_MonitoringStringGaugeCell* cell, const char* value) {
  if (cell) CellOf(cell).SetText(std::string(Text(value)));
}

void TFE_MonitoringStringGaugeCellValue(TFE_MonitoringStringGaugeCell* cell, TF_Buffer* buffer) {
  if (cell) Refill(buffer, [&] { return CellOf(cell).text(); });
}

void TFE_MonitoringSamplerCellAdd(TFE_MonitoringSamplerCell* cell, double value) {
  if (cell) CellOf(cell).AddSample(value);
}

void TFE_MonitoringSamplerCellValue(TFE_MonitoringSamplerCell* cell, TF_Buffer* buffer) {
  if (cell) Refill(buffer, [&] { return EncodeHistogram(CellOf(cell).histogram()); });
}

TFE_MonitoringBuckets* TFE_MonitoringNewExponentialBuckets(double scale, double growth_factor,
                                                           int bucket_count) {
  return new TFE_MonitoringBuckets{scale, growth_factor, bucket_count};
}

void TFE_MonitoringDeleteBuckets(TFE_MonitoringBuckets* buckets) { delete buckets; }
