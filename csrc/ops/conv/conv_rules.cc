#include "ops/conv/conv_rules.h"

#include <algorithm>

namespace tfcore {
namespace {

// Keeps the arithmetic on positions far from overflow.
constexpr int64_t kMaxStep = INT32_MAX;

std::string List(const std::vector<int64_t>& values) { return StrCat("[", StrJoin(values), "]"); }

std::vector<int64_t> OptionalInts(const AttrMap& attrs, std::string_view name) {
  return attrs.Has(name) ? attrs.GetInts(name) : std::vector<int64_t>();
}

}  // namespace

ConvRule::ConvRule(const NodeSpec& node) {
  const AttrMap& attrs = node.attrs;
  const std::string& op = node.op->name;
  const std::vector<int64_t> strides = attrs.GetInts("strides");
  const bool is_general = op == "Conv";
  depthwise_ = op.find("Depthwise") != std::string::npos;
  if (is_general ? strides.size() >= 5 : op.starts_with("Conv3D")) spatial_rank_ = 3;
  if (is_general) {
    const int64_t batch_dims = attrs.GetInt("batch_dims");
    TFC_REQUIRE(batch_dims >= 0 && batch_dims <= kMaxRank, "batch_dims cannot be ", batch_dims);
    batch_rank_ = static_cast<int>(batch_dims);
    groups_ = attrs.GetInt("groups");
    TFC_REQUIRE(groups_ > 0, "groups must be positive, but is ", groups_);
  }
  if (!op.ends_with("Fused")) {
    const std::string& format = attrs.GetString("data_format");
    channels_first_ = format.starts_with("NC") || format == "CHANNELS_FIRST";
  }

  ReadSteps(strides, "strides", &Axis::stride);
  const std::vector<int64_t> dilations = attrs.GetInts("dilations");
  if (!is_general || !dilations.empty()) ReadSteps(dilations, "dilations", &Axis::dilation);

  const std::string& padding = attrs.GetString("padding");
  const std::vector<int64_t> amounts = OptionalInts(attrs, "explicit_paddings");
  same_padding_ = padding == "SAME";
  if (padding == "EXPLICIT") {
    ReadExplicitPadding(amounts);
  } else {
    TFC_REQUIRE(amounts.empty(), "explicit_paddings must be empty when padding is ", padding);
  }
}

// These lists have one entry for the batch, however many axes that has.
void ConvRule::ReadSteps(const std::vector<int64_t>& values, const char* name,
                         int64_t Axis::* field) {
  TFC_REQUIRE(std::ssize(values) == spatial_rank_ + 2, name, " must have ", spatial_rank_ + 2,
              " entries, but is ", List(values));
  if (values[0] != 1 || values[channels_first_ ? 1 : spatial_rank_ + 1] != 1) {
    Fail(Code::kUnimplemented, name, " must be 1 for the batch and the channels, but is ",
         List(values));
  }
  for (int i = 0; i < spatial_rank_; ++i) {
    const int64_t value = values[1 + channels_first_ + i];
    TFC_REQUIRE(value > 0 && value <= kMaxStep, name, " must be positive 32-bit integers, but is ",
                List(values));
    axes_[i].*field = value;
  }
}

void ConvRule::ReadExplicitPadding(const std::vector<int64_t>& values) {
  TFC_REQUIRE(std::ssize(values) == 2 * int64_t{spatial_rank_ + 2}, "explicit_paddings must have ",
              2 * (spatial_rank_ + 2), " entries, but is ", List(values));
  for (int i = 0; i < std::ssize(values); ++i) {
    const int index = i / 2 - 1 - channels_first_;
    if (index < 0 || index >= spatial_rank_) {
      TFC_REQUIRE(values[i] == 0, "explicit_paddings must be 0 for the batch and the channels, ",
                  "but is ", List(values));
      continue;
    }
    TFC_REQUIRE(values[i] >= 0 && values[i] <= kMaxStep,
                "explicit_paddings must be non-negative 32-bit integers, but is ", List(values));
    (i % 2 == 0 ? axes_[index].before : axes_[index].after) = values[i];
  }
}

int64_t ConvRule::OutputSize(int index, int64_t input, int64_t taps) const {
  const Axis& axis = axes_[index];
  if (input == kUnknownDim || (taps == kUnknownDim && !same_padding_)) return kUnknownDim;
  const int64_t padded = CheckedAdd(input, axis.before + axis.after + axis.stride);
  const int64_t extent = CheckedAdd(CheckedMul(taps - 1, axis.dilation), 1);
  if (same_padding_) return (padded - 1) / axis.stride;
  // As in TensorFlow, a filter that overhangs only slightly gives an empty result.
  const int64_t size = (padded - extent) / axis.stride;
  TFC_REQUIRE(size >= 0, "the filter spans ", extent, " positions along spatial axis ", index,
              ", but the padded input has only ", padded - axis.stride);
  return size;
}

int64_t ConvRule::OutputChannels(int64_t channels, const Shape& filter) const {
  const int64_t inputs = filter.dim(-2);
  const int64_t outputs = filter.dim(-1);
  if (depthwise_) {
    return MulDims(MergeDims(channels, inputs, "the channels of the input and the filter"),
                   outputs);
  }
  TFC_REQUIRE(inputs != 0, "the filter has shape ", filter, ", with no input channels");
  if (channels == kUnknownDim || inputs == kUnknownDim) return outputs;
  TFC_REQUIRE(channels > 0 && channels % inputs == 0, "the input has ", channels,
              " channels, which is no positive multiple of the filter's ", inputs);
  const int64_t groups = channels / inputs;
  TFC_REQUIRE(groups_ == 1 || groups_ == groups, "groups is ", groups_, ", but ", channels,
              " channels make ", groups, " for a filter of shape ", filter);
  TFC_REQUIRE(outputs == kUnknownDim || outputs % groups == 0, "the filter's ", outputs,
              " output channels do not divide into ", groups, " groups");
  return outputs;
}

Shape ConvRule::OutputShape(const Shape& input, const Shape& filter) const {
  Shape output = WithRank(input, image_rank(), "the input");
  const Shape taps = WithRank(filter, spatial_rank_ + 2, "the filter");
  for (int i = 0; i < spatial_rank_; ++i) {
    output[SpatialAxis(i)] = OutputSize(i, output[SpatialAxis(i)], taps[i]);
  }
  output[ChannelAxis()] = OutputChannels(output[ChannelAxis()], taps);
  return output;
}

void ConvRule::CheckGradient(const Shape& input, const Shape& filter, const Shape& gradient) const {
  const Shape output = OutputShape(input, filter);
  TFC_REQUIRE(gradient.IsCompatibleWith(output), "out_backprop has shape ", gradient,
              ", but an input of shape ", input, " and a filter of shape ", filter, " give ",
              output);
}

Shape ConvRule::InputShape(const Shape& sizes, const Shape& filter, const Shape& gradient) const {
  const Shape like = WithRank(gradient, image_rank(), "out_backprop");
  Shape input = sizes;
  if (sizes.rank() == 2 && spatial_rank_ == 2 && !depthwise_) {
    input.Insert(0, like[0]).Insert(ChannelAxis(), WithRank(filter, 4, "the filter")[2]);
  }
  input = WithRank(input, image_rank(), "the shape in input_sizes");
  CheckGradient(input, filter, gradient);
  if (input[0] == kUnknownDim) input[0] = like[0];
  return input;
}

int64_t ConvRule::PaddingBefore(int index, int64_t input, int64_t taps, int64_t output) const {
  const Axis& axis = axes_[index];
  if (!same_padding_) return axis.before;
  const int64_t reach = (output - 1) * axis.stride + (taps - 1) * axis.dilation + 1;
  return std::max<int64_t>(reach - input, 0) / 2;
}

}  // namespace tfcore
