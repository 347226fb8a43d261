#include "ops/nn/window_rules.h"

namespace tfcore {
namespace {

std::string List(std::span<const int64_t> values) { return StrCat("[", StrJoin(values), "]"); }

// 32-bit limits keep the arithmetic on positions clear of overflow.
void CheckEntries(std::span<const int64_t> values, const char* name, int count, int64_t least) {
  TFC_REQUIRE(std::ssize(values) == count, name, " must have ", count, " entries, but is ",
              List(values));
  for (const int64_t value : values) {
    TFC_REQUIRE(value >= least && value <= INT32_MAX, name,
                " must hold 32-bit integers of at least ", least, ", but is ", List(values));
  }
}

}  // namespace

double WindowGrid::RowCost() const {
  auto cost = static_cast<double>(width.output * channels);
  for (const WindowAxis* axis : {&depth, &height, &width}) {
    cost *= static_cast<double>(std::min(axis->size, axis->input));
  }
  return cost;
}

WindowRule::WindowRule(const NodeSpec& node)
    : WindowRule(node, node.attrs.GetInts(node.op->FindAttr("ksizes") ? "ksizes" : "ksize"),
                 node.attrs.GetInts("strides")) {}

WindowRule::WindowRule(const NodeSpec& node, std::span<const int64_t> sizes,
                       std::span<const int64_t> strides) {
  const AttrMap& attrs = node.attrs;
  const std::string& op = node.op->name;
  rank_ = op.find("3D") != std::string::npos || op == "ExtractVolumePatches" ? 5 : 4;
  if (node.op->FindAttr("data_format")) {
    const std::string& format = attrs.GetString("data_format");
    if (format == "NCHW_VECT_C") Fail(Code::kUnimplemented, "the format ", format, " is for GPUs");
    channels_first_ = format.starts_with("NC");
  }
  Read(sizes, "the window's size", &WindowAxis::size);
  Read(strides, "strides", &WindowAxis::stride);
  if (node.op->FindAttr("rates")) Read(attrs.GetInts("rates"), "rates", &WindowAxis::dilation);
  const std::string& padding = attrs.GetString("padding");
  same_padding_ = padding == "SAME";
  if (padding == "EXPLICIT") ReadExplicitPadding(attrs.GetInts("explicit_paddings"));
  if (!sizes.empty() && !strides.empty())
    CheckBatchAndChannels(op == "MaxPool" || op == "MaxPoolV2");
}

void WindowRule::Read(std::span<const int64_t> values, const char* name,
                      int64_t WindowAxis::* field) {
  if (!values.empty()) CheckEntries(values, name, rank_, 1);
  for (int i = 0; i < rank_; ++i) axes_[i].*field = values.empty() ? kUnknownDim : values[i];
}

void WindowRule::ReadExplicitPadding(const std::vector<int64_t>& values) {
  CheckEntries(values, "explicit_paddings", 2 * rank_, 0);
  for (int64_t i = 0; i < rank_; ++i) {
    WindowAxis& axis = axes_[i];
    axis.before = values[2 * i];
    axis.after = values[2 * i + 1];
    const int64_t limit = i == 0 || i == channel_axis() ? 1 : axis.size;
    TFC_REQUIRE(axis.before < limit && axis.after < limit,
                "explicit_paddings must be smaller than ",
                "the window, and 0 for the batch and the channels, but is ", List(values));
  }
}

void WindowRule::CheckBatchAndChannels(bool may_span_channels) const {
  const auto is_idle = [](const WindowAxis& a) {
    return a.size == 1 && a.stride == 1 && a.dilation == 1;
  };
  if (!is_idle(axes_[0])) {
    Fail(Code::kUnimplemented, "the window's size, stride and rate must be 1 for the batch");
  }
  const WindowAxis& channels = axes_[channel_axis()];
  if (is_idle(channels)) return;
  if (!may_span_channels) {
    Fail(Code::kUnimplemented, "the window's size, stride and rate must be 1 for the channels");
  }
  if (channels.size != channels.stride ||
      std::count_if(axes_, axes_ + rank_, is_idle) != rank_ - 1) {
    Fail(Code::kUnimplemented, "pooling over ", channels.size, " channels needs an equal stride, ",
         "and a size and stride of 1 for the other axes");
  }
}

WindowAxis WindowRule::Place(int index, int64_t input) const {
  WindowAxis axis = axes_[index];
  axis.input = input;
  if (input == kUnknownDim || axis.stride == kUnknownDim ||
      (axis.size == kUnknownDim && !same_padding_)) {
    axis.output = kUnknownDim;
    return axis;
  }
  if (index == channel_axis() && input % axis.stride != 0) {
    Fail(Code::kUnimplemented, input, " channels cannot be pooled in groups of ", axis.stride);
  }
  const int64_t reach = CheckedAdd(input, axis.before + axis.after + axis.stride);
  axis.Fit(same_padding_);
  TFC_REQUIRE(axis.output >= 0, "the window spans ", axis.Extent(), " positions along axis ", index,
              ", but the padded input has only ", reach - axis.stride);
  return axis;
}

Shape WindowRule::OutputShape(const Shape& input) const {
  Shape shape = WithRank(input, rank_);
  for (int i = 1; i < rank_; ++i) shape[i] = Place(i, shape[i]).output;
  return shape;
}

WindowGrid WindowRule::Grid(const Shape& input) const {
  const int64_t channels = input[channel_axis()];
  if (axes_[channel_axis()].size > 1) {
    return {.batch = input.num_elements() / channels,
            .channels = 1,
            .width = Place(channel_axis(), channels)};
  }
  const auto place = [&](int axis) { return Place(axis, input[axis]); };
  const int last = channels_first_ ? rank_ - 1 : rank_ - 2;
  return {input[0], channels, rank_ == 5 ? place(last - 2) : WindowAxis(), place(last - 1),
          place(last)};
}

WindowRule DilationRule(const NodeSpec& node, const Shape& filter) {
  const Shape sizes = WithRank(filter, 3, "the filter").Slice(0, 2).Insert(0, 1).Append(1);
  return {node, sizes.is_fully_known() ? sizes.dims() : std::span<const int64_t>(),
          node.attrs.GetInts("strides")};
}

}  // namespace tfcore
