/* Counters, gauges and samplers, with each number of labels. */
#include <float.h>

#include "check.h"
#include "tensorflow/c/eager/c_api_experimental.h"

/* These make a metric, and give `use` each of its cells to check, which must start out empty. */
#define UNLABELLED(Type, use, ...)                                                       \
  do {                                                                                   \
    TFE_Monitoring##Type* metric = TFE_MonitoringNew##Type("/test/" #Type, __VA_ARGS__); \
    CHECK_OK(status);                                                                    \
    use(TFE_MonitoringGetCell##Type(metric));                                            \
    TFE_MonitoringDelete##Type(metric);                                                  \
  } while (0)
#define LIST(...) __VA_ARGS__
#define LABELLED(Type, use, arguments, ...)                                   \
  do {                                                                        \
    TFE_Monitoring##Type* metric =                                            \
        TFE_MonitoringNew##Type("/test/" #Type, LIST arguments, __VA_ARGS__); \
    CHECK_OK(status);                                                         \
    void* cell = TFE_MonitoringGetCell##Type(metric, __VA_ARGS__);            \
    use(cell);                                                                \
    use(TFE_MonitoringGetCell##Type(metric, __VA_ARGS__ "other"));            \
    CHECK(TFE_MonitoringGetCell##Type(metric, __VA_ARGS__) == cell);          \
    TFE_MonitoringDelete##Type(metric);                                       \
  } while (0)

static void use_counter(TFE_MonitoringCounterCell* cell) {
  TFE_MonitoringCounterCellIncrementBy(cell, 2);
  TFE_MonitoringCounterCellIncrementBy(cell, INT64_C(1) << 40);
  CHECK(TFE_MonitoringCounterCellValue(cell) == (INT64_C(1) << 40) + 2);
}

TEST(counters) {
  UNLABELLED(Counter0, use_counter, status, "");
  LABELLED(Counter1, use_counter, (status, ""), "a");
  LABELLED(Counter2, use_counter, (status, ""), "a", "b");
}

static void use_int(TFE_MonitoringIntGaugeCell* cell) {
  CHECK(TFE_MonitoringIntGaugeCellValue(cell) == 0);
  TFE_MonitoringIntGaugeCellSet(cell, 5);
  TFE_MonitoringIntGaugeCellSet(cell, -7);
  CHECK(TFE_MonitoringIntGaugeCellValue(cell) == -7);
}

static void use_bool(TFE_MonitoringBoolGaugeCell* cell) {
  CHECK(!TFE_MonitoringBoolGaugeCellValue(cell));
  TFE_MonitoringBoolGaugeCellSet(cell, true);
  CHECK(TFE_MonitoringBoolGaugeCellValue(cell));
}

static void use_string(TFE_MonitoringStringGaugeCell* cell) {
  TF_Buffer *before = TF_NewBuffer(), *after = TF_NewBuffer();
  TFE_MonitoringStringGaugeCellValue(cell, before);
  TFE_MonitoringStringGaugeCellSet(cell, "text");
  TFE_MonitoringStringGaugeCellValue(cell, after);
  CHECK(before->length == 0 && after->length == 4 && memcmp(after->data, "text", 4) == 0);
  TF_DeleteBuffer(before);
  TF_DeleteBuffer(after);
}

TEST(gauges) {
  UNLABELLED(IntGauge0, use_int, status, "");
  LABELLED(IntGauge1, use_int, (status, ""), "a");
  LABELLED(IntGauge2, use_int, (status, ""), "a", "b");
  UNLABELLED(BoolGauge0, use_bool, status, "");
  LABELLED(BoolGauge1, use_bool, (status, ""), "a");
  LABELLED(BoolGauge2, use_bool, (status, ""), "a", "b");
  UNLABELLED(StringGauge0, use_string, status, "");
  LABELLED(StringGauge1, use_string, (status, ""), "a");
  LABELLED(StringGauge2, use_string, (status, ""), "a", "b");
  LABELLED(StringGauge3, use_string, (status, ""), "a", "b", "c");
  LABELLED(StringGauge4, use_string, (status, ""), "a", "b", "c", "d");
}

static void use_sampler(TFE_MonitoringSamplerCell* cell) {
  const double samples[4] = {0.5, 2, 3, 100};
  for (int i = 0; i < 4; i++) TFE_MonitoringSamplerCellAdd(cell, samples[i]);
  TF_Buffer* histogram = TF_NewBuffer();
  TFE_MonitoringSamplerCellValue(cell, histogram);

  /* A HistogramProto: five tagged doubles, then the limits and the counts, packed. */
  const double summary[5] = {0.5, 100, 4, 105.5, 10013.25};
  const double lists[2][4] = {{1, 2, 4, DBL_MAX}, {1, 0, 2, 1}};
  CHECK(histogram->length == 5 * 9 + 2 * 34);
  const char* at = histogram->data;
  for (int i = 0; i < 5; i++, at += 9) {
    CHECK(at[0] == (i + 1) * 8 + 1 && memcmp(at + 1, &summary[i], 8) == 0);
  }
  for (int i = 0; i < 2; i++, at += 34) {
    CHECK(at[0] == (i + 6) * 8 + 2 && at[1] == 32 && memcmp(at + 2, lists[i], 32) == 0);
  }
  TF_DeleteBuffer(histogram);
}

TEST(samplers) {
  TFE_MonitoringBuckets* buckets = TFE_MonitoringNewExponentialBuckets(1, 2, 3);
  UNLABELLED(Sampler0, use_sampler, buckets, status, "");
  LABELLED(Sampler1, use_sampler, (buckets, status, ""), "a");
  LABELLED(Sampler2, use_sampler, (buckets, status, ""), "a", "b");
  TFE_MonitoringDeleteBuckets(buckets);
}

TEST(own_bad_arguments) {
  TFE_MonitoringBuckets* buckets = TFE_MonitoringNewExponentialBuckets(1, 0.5, 3);
  CHECK(!TFE_MonitoringNewSampler0("/test/bad", buckets, status, ""));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TFE_MonitoringDeleteBuckets(buckets);
  CHECK(!TFE_MonitoringNewSampler0("/test/bad", NULL, status, ""));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(!TFE_MonitoringNewCounter0(NULL, status, NULL));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(TFE_MonitoringCounterCellValue(TFE_MonitoringGetCellCounter0(NULL)) == 0);
  TFE_MonitoringDeleteCounter0(NULL);
}
