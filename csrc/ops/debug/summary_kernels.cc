// Serialized Summary messages, as V1 graphs make them for TensorBoard.
#include <algorithm>
#include <limits>

#include "core/convert.h"
#include "core/kernel.h"
#include "proto/wire.h"

namespace tfcore {
namespace {

constexpr uint32_t kValueField = 1;  // of a Summary
// Of a Summary.Value.
constexpr uint32_t kTagField = 1;
constexpr uint32_t kSimpleValueField = 2;
constexpr uint32_t kHistogramField = 5;
// Of a HistogramProto. Its five statistics are numbered from 1.
constexpr uint32_t kBucketLimitsField = 6;
constexpr uint32_t kBucketsField = 7;

constexpr double kLargest = std::numeric_limits<double>::max();

void ScalarSummary(KernelContext& ctx) {
  const Tensor& tags = ctx.input(0);
  Merge(tags.shape(), ctx.input(1).shape(), "the shapes of tags and values");
  const Tensor values = Convert(ctx.input(1), DType::kFloat32);
  proto::Writer summary;
  for (int64_t i = 0; i < tags.size(); ++i) {
    proto::Writer value;
    value.BytesIfSet(kTagField, tags.data<TString>()[i])
        .Float(kSimpleValueField, values.data<float>()[i]);
    summary.Bytes(kValueField, value.bytes());
  }
  ctx.set_output(0, Tensor::String(summary.bytes()));
}

// The buckets' exclusive upper limits, which grow by a tenth on both sides of zero.
std::vector<double> BucketLimits() {
  std::vector<double> positive{1e-12};
  while (positive.back() * 1.1 < 1e20) positive.push_back(positive.back() * 1.1);
  positive.push_back(kLargest);
  const size_t zero = positive.size();
  std::vector<double> limits(2 * zero + 1);
  for (size_t i = 0; i < zero; ++i) {
    limits[zero + 1 + i] = positive[i];
    limits[zero - 1 - i] = -positive[i];
  }
  return limits;
}

std::string EncodeHistogram(std::span<const double> values, std::string_view tag) {
  const std::vector<double> limits = BucketLimits();
  std::vector<double> counts(limits.size());
  double min = kLargest, max = -kLargest, sum = 0, sum_of_squares = 0;
  for (double value : values) {
    TFC_REQUIRE(value >= -kLargest && value <= kLargest, "histogram '", tag, "' is given ", value);
    ++counts[std::upper_bound(limits.begin(), limits.end() - 1, value) - limits.begin()];
    min = std::min(min, value);
    max = std::max(max, value);
    sum += value;
    sum_of_squares += value * value;
  }

  proto::Writer histogram;
  uint32_t field = 0;
  for (double statistic : {min, max, static_cast<double>(values.size()), sum, sum_of_squares}) {
    ++field;
    if (const auto bits = std::bit_cast<uint64_t>(statistic)) histogram.Fixed64(field, bits);
  }
  std::string packed_limits, packed_counts;
  for (size_t i = 0; i < counts.size(); ++i) {
    // A run of empty buckets is written as one.
    if (counts[i] == 0 && i + 1 < counts.size() && counts[i + 1] == 0) continue;
    proto::AppendFixed(packed_limits, limits[i]);
    proto::AppendFixed(packed_counts, counts[i]);
  }
  return histogram.Bytes(kBucketLimitsField, packed_limits)
      .Bytes(kBucketsField, packed_counts)
      .Take();
}

void HistogramSummary(KernelContext& ctx) {
  const std::string_view tag = ctx.input(0).scalar<TString>("tag");
  const Tensor values = Convert(ctx.input(1), DType::kFloat64);
  proto::Writer value;
  value.BytesIfSet(kTagField, tag)
      .Bytes(kHistogramField, EncodeHistogram(values.span<double>(), tag));
  ctx.set_output(0, Tensor::String(proto::Writer().Bytes(kValueField, value.bytes()).bytes()));
}

void MergeSummary(KernelContext& ctx) {
  proto::Writer merged;
  std::vector<std::string_view> tags;
  for (int i = 0; i < ctx.num_inputs(); ++i) {
    try {
      for (const TString& summary : ctx.input(i).span<TString>()) {
        for (const proto::Field& value : proto::Fields(summary)) {
          if (value.number != kValueField) continue;
          tags.push_back(proto::FindBytes(value.as_bytes(), kTagField));
          merged.Raw(value.raw);
        }
      }
    } catch (const Error& error) {
      Fail(Code::kInvalidArgument, "input ", i, " is not a Summary: ", error.message());
    }
  }
  std::sort(tags.begin(), tags.end());
  for (size_t i = 1; i < tags.size(); ++i) {
    TFC_REQUIRE(tags[i].empty() || tags[i] != tags[i - 1], "the tag '", tags[i], "' is used twice");
  }
  ctx.set_output(0, Tensor::String(merged.bytes()));
}

}  // namespace

TFC_KERNELS(debug, summary) {
  TFC_KERNEL(ScalarSummary, ScalarSummary);
  TFC_KERNEL(HistogramSummary, HistogramSummary);
  TFC_KERNEL(MergeSummary, MergeSummary);
}

}  // namespace tfcore
