// The kernels work with the channels last. An op on NCHW is therefore rewritten as one on NHWC
// between two transposes. The second is moved down past the ops that do not mind, until it meets
// the first of the next such op, and the two cancel.
#include <algorithm>

#include "core/copy.h"
#include "passes/rules.h"

namespace tfcore {
namespace {

constexpr int kRank = 4;
constexpr int64_t kToChannelsLast[] = {0, 2, 3, 1}, kToChannelsFirst[] = {0, 3, 1, 2};

constexpr std::string_view kElementwise[] = {"Abs",     "Add",       "AddN",
                                             "AddV2",   "Cast",      "ClipByValue",
                                             "Elu",     "Erf",       "Erfc",
                                             "Exp",     "LeakyRelu", "Log",
                                             "Maximum", "Minimum",   "Mul",
                                             "Neg",     "Pow",       "RealDiv",
                                             "Relu",    "Relu6",     "Rsqrt",
                                             "Selu",    "Sigmoid",   "Softplus",
                                             "Sqrt",    "Square",    "SquaredDifference",
                                             "Sub",     "Tanh"};

bool IsFromChannelsLast(Value value) {
  return std::ranges::equal(OrderOfTranspose(value), kToChannelsFirst);
}

Value AddTranspose(const RuleSite& site, Value value, DType dtype, std::span<const int64_t> order) {
  return {&site.Add("Transpose", {{"T", dtype}},
                    {value, site.AddConstant(Tensor::FromInts(DType::kInt32, order))})};
}

// Puts the site's op, with these attributes and inputs, and a transpose of its result, in its
// place.
bool ReplaceByTransposed(const RuleSite& site, AttrMap attrs, std::vector<Value> inputs) {
  Step& moved = site.Add(site.step.node.op->name, std::move(attrs), std::move(inputs));
  std::vector<Value> outputs = {
      AddTranspose(site, {&moved}, moved.node.output_types[0], kToChannelsFirst)};
  for (int i = 1; i < moved.num_outputs; ++i) outputs.push_back({&moved, i});
  return site.ReplaceWith(outputs);
}

// A list with the same number of entries for each axis, reordered. Empty if it is no such list.
std::vector<int64_t> WithChannelsLast(const std::vector<int64_t>& list) {
  std::vector<int64_t> moved;
  const auto width = std::ssize(list) / kRank;
  if (list.size() % kRank != 0) return moved;
  for (const int64_t axis : kToChannelsLast) {
    moved.insert(moved.end(), list.begin() + axis * width, list.begin() + (axis + 1) * width);
  }
  return moved;
}

// Each axis that the constant names, as numbered with the channels last. Empty if one is invalid.
std::vector<int64_t> MovedAxes(Value value) {
  std::vector<int64_t> axes;
  if (value.constant() && value.constant()->rank() <= 1) axes = value.constant()->ToInts();
  for (int64_t& axis : axes) {
    if (axis < -kRank || axis >= kRank) return {};
    axis = kToChannelsFirst[(axis + kRank) % kRank];
  }
  return axes;
}

Value AddLike(const RuleSite& site, Value constant, std::span<const int64_t> values) {
  const Tensor& model = *constant.constant();
  return site.AddConstant(Tensor::FromInts(model.dtype(), values, model.shape()));
}

bool SinkPastElementwise(const RuleSite& site) {
  const Step& step = site.step;
  const auto may_move = [&](Value input) {
    const Tensor* constant = input.constant();
    // Some ops want their operands to be of one rank, and would be let off by the axes added here.
    const bool broadcasts = !step.Is("AddN") && !step.Is("ClipByValue");
    return constant ? constant->rank() == 0 || (broadcasts && constant->rank() <= kRank)
                    : IsFromChannelsLast(input);
  };
  if (!std::all_of(step.inputs.begin(), step.inputs.end(), may_move)) return false;
  std::vector<Value> inputs = step.inputs;
  for (Value& input : inputs) {
    const Tensor* constant = input.constant();
    if (!constant) {
      input = input.step->inputs[0];
    } else if (constant->rank() > 0) {
      const Shape shape = Shape::OfRank(kRank - constant->rank(), 1).Append(constant->shape());
      input = site.AddConstant(Transpose(constant->Reshaped(shape), kToChannelsLast));
    }
  }
  return ReplaceByTransposed(site, step.node.attrs, std::move(inputs));
}

bool SinkPastConcat(const RuleSite& site) {
  std::vector<Value> inputs = site.step.inputs;
  const std::vector<int64_t> axis = MovedAxes(inputs.back());
  if (axis.size() != 1 || !std::all_of(inputs.begin(), inputs.end() - 1, IsFromChannelsLast)) {
    return false;
  }
  for (size_t i = 0; i + 1 < inputs.size(); ++i) inputs[i] = inputs[i].step->inputs[0];
  inputs.back() = AddLike(site, inputs.back(), axis);
  return ReplaceByTransposed(site, site.step.node.attrs, std::move(inputs));
}

bool SinkPastPad(const RuleSite& site) {
  std::vector<Value> inputs = site.step.inputs;
  const Tensor* amounts = inputs[1].constant();
  if (!amounts || amounts->shape() != Shape{kRank, 2}) return false;
  inputs[0] = inputs[0].step->inputs[0];
  inputs[1] = AddLike(site, inputs[1], WithChannelsLast(amounts->ToInts()));
  return ReplaceByTransposed(site, site.step.node.attrs, std::move(inputs));
}

// Pooling over the whole image leaves the batch and the channels, which are in order either way.
bool SinkPastMean(const RuleSite& site) {
  const Step& step = site.step;
  const std::vector<int64_t> axes = MovedAxes(step.inputs[1]);
  if (axes != std::vector<int64_t>{1, 2}) return false;
  std::vector<Value> inputs = {step.inputs[0].step->inputs[0], AddLike(site, step.inputs[1], axes)};
  if (step.node.attrs.GetBool("keep_dims")) {
    return ReplaceByTransposed(site, step.node.attrs, std::move(inputs));
  }
  return site.ReplaceWithOutputs(site.Add("Mean", step.node.attrs, std::move(inputs)));
}

}  // namespace

bool PutChannelsLast(const RuleSite& site) {
  const Step& step = site.step;
  const AttrValue* format = step.node.attrs.Find("data_format");
  if (step.kind != Step::Kind::kKernel || !format || !(*format == "NCHW")) return false;
  const std::string& op = step.node.op->name;
  const bool has_window =
      op == "Conv2D" || op == "DepthwiseConv2dNative" || op == "MaxPool" || op == "AvgPool";
  const bool is_per_channel = op == "BiasAdd" || op == "FusedBatchNorm" ||
                              op == "FusedBatchNormV2" || op == "FusedBatchNormV3";
  if (!has_window && !is_per_channel) return false;
  // The others would gain nothing from a transpose of their own, and may be of another rank.
  const bool is_transposed = IsFromChannelsLast(step.inputs[0]);
  if (!(has_window || is_transposed) || !site.MayAdd("Transpose")) return false;

  AttrMap attrs = step.node.attrs;
  attrs.Set("data_format", "NHWC");
  for (const char* name : {"strides", "dilations", "ksize", "explicit_paddings"}) {
    if (!attrs.Has(name)) continue;
    const std::vector<int64_t> list = attrs.GetInts(name), moved = WithChannelsLast(list);
    if (moved.size() != list.size()) return false;
    attrs.Set(name, AttrValue::Ints(moved));
  }
  std::vector<Value> inputs = step.inputs;
  inputs[0] = is_transposed
                  ? inputs[0].step->inputs[0]
                  : AddTranspose(site, inputs[0], step.node.input_types[0], kToChannelsLast);
  return ReplaceByTransposed(site, std::move(attrs), std::move(inputs));
}

bool SinkTranspose(const RuleSite& site) {
  const Step& step = site.step;
  if (step.kind != Step::Kind::kKernel ||
      std::none_of(step.inputs.begin(), step.inputs.end(), IsFromChannelsLast) ||
      !site.MayAdd("Transpose")) {
    return false;
  }
  if (std::ranges::count(kElementwise, step.node.op->name)) return SinkPastElementwise(site);
  if (!IsFromChannelsLast(step.inputs[0])) return false;
  if (step.Is("ConcatV2")) return SinkPastConcat(site);
  if (step.Is("Pad") || step.Is("PadV2") || step.Is("MirrorPad")) return SinkPastPad(site);
  return step.Is("Mean") && SinkPastMean(site);
}

bool MergeTransposes(const RuleSite& site) {
  const Step& step = site.step;
  std::vector<int64_t> order = step.Is("Transpose") ? ConstantOrder(step) : std::vector<int64_t>();
  if (order.empty()) return false;
  Value source = step.inputs[0];
  const std::vector<int64_t> first = OrderOfTranspose(source);
  const bool merges = first.size() == order.size();
  if (merges) {
    for (int64_t& axis : order) axis = first[axis];
    source = source.step->inputs[0];
  }
  if (std::is_sorted(order.begin(), order.end())) return site.ReplaceWith({source});
  return merges && site.MayAdd("Transpose") &&
         site.ReplaceWith({AddTranspose(site, source, step.node.output_types[0], order)});
}

}  // namespace tfcore
