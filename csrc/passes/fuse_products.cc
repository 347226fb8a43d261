// Each matrix product and convolution absorbs as much as it can of the chain that follows it:
// scales and shifts per channel, then a residual, then an activation.
#include <algorithm>
#include <cmath>

#include "base/thread_pool.h"
#include "core/kernel.h"
#include "core/op_registry.h"
#include "passes/passes.h"

namespace tfcore {
namespace {

bool IsChannelsLast(const Step& step) {
  const AttrValue* format = step.node.attrs.Find("data_format");
  return !format || *format == "NHWC";
}

bool IsAdd(const Step& step) { return step.Is("AddV2") || step.Is("Add"); }

// y = x * scale + shift for each output channel, kept in double while a chain is composed.
struct Affine {
  void Multiply(const std::vector<double>& factors) {
    for (size_t c = 0; c < scale.size(); ++c) {
      scale[c] *= factors[c];
      shift[c] *= factors[c];
    }
  }
  void Add(const std::vector<double>& terms, double sign) {
    for (size_t c = 0; c < shift.size(); ++c) shift[c] += sign * terms[c];
    has_shift = true;
  }
  bool IsSafe() const {
    const auto is_tame = [](double x) { return std::abs(x) < 1e18; };  // and so not NaN
    return std::all_of(scale.begin(), scale.end(), is_tame) &&
           std::all_of(shift.begin(), shift.end(), is_tame);
  }

  std::vector<double> scale, shift;
  bool has_shift = false;
};

class Fusion {
 public:
  Fusion(Region& region, Region::Position position)
      : region_(region), position_(position), product_(*position), last_(&product_) {}

  void Run() {
    if (!Recognize()) return;
    const bool absorbed_padding = AbsorbPadding();
    while (AbsorbAffine()) {
    }
    if (!affine_.has_shift) AbsorbVariableBias();
    AbsorbResidual();
    AbsorbActivation();
    if (last_ != &product_ || absorbed_padding || attrs_.Has("batched")) Emit();
  }

 private:
  bool Recognize() {
    op_ = FusedFormOf(product_);
    if (!op_) return false;
    const AttrMap& attrs = product_.node.attrs;
    const Tensor* weights = product_.inputs[1].constant();
    const bool is_depthwise = product_.Is("DepthwiseConv2dNative");
    if (product_.Is("MatMul")) {
      attrs_ = {{"transpose_a", attrs.Get("transpose_a")},
                {"transpose_b", attrs.Get("transpose_b")}};
    } else if (product_.Is("BatchMatMulV2")) {
      attrs_ = {{"transpose_a", false}, {"transpose_b", attrs.Get("adj_y")}, {"batched", true}};
    } else {
      rank_ = 4;
      for (const char* name : {"strides", "padding", "explicit_paddings", "dilations"}) {
        attrs_.Set(name, attrs.Get(name));
      }
    }
    input_ = product_.inputs[0];
    guards_ = product_.guards;

    if (weights && weights->rank() == rank_ && weights->size() > 0) {
      channels_first_ = rank_ == 2 && attrs_.GetBool("transpose_b");
      const int64_t channels = channels_first_
                                   ? weights->dim(0)
                                   : weights->dim(-1) * (is_depthwise ? weights->dim(2) : 1);
      affine_ = {std::vector<double>(channels, 1), std::vector<double>(channels, 0)};
    }
    return true;
  }

  bool AbsorbPadding() {
    const Step& pad = *input_.step;
    if (rank_ != 4 || !pad.Is("Pad") || attrs_.GetString("padding") != "VALID") return false;
    const Tensor* amounts = pad.inputs[1].constant();
    if (!amounts || amounts->shape() != Shape{4, 2}) return false;
    const std::vector<int64_t> p = amounts->ToInts();
    if (p[0] || p[1] || p[6] || p[7] || *std::min_element(p.begin(), p.end()) < 0) return false;
    attrs_.Set("padding", "EXPLICIT");
    attrs_.Set("explicit_paddings", AttrValue::Ints(p));
    guards_.insert(guards_.end(), pad.guards.begin(), pad.guards.end());
    input_ = pad.inputs[0];
    ++input_.step->uses;
    return true;
  }

  // Whether the step takes the chain's value as an input, and would run as often as the product.
  bool Follows(const Step* step) const {
    return step && step->kind == Step::Kind::kKernel && step->loop == product_.loop &&
           std::count(step->inputs.begin(), step->inputs.end(), Value{last_}) == 1;
  }
  Step* SoleUser() const {
    return last_->uses == 1 && Follows(last_->user) ? last_->user : nullptr;
  }
  Value OtherInput(const Step& step) const { return step.inputs[step.inputs[0] == Value{last_}]; }

  void Absorb(Step& step) {
    guards_.insert(guards_.end(), step.guards.begin(), step.guards.end());
    is_pinned_ |= std::exchange(last_->is_pinned, false);
    last_ = &step;
  }

  // The constant's value for each channel; empty unless it broadcasts along the channels alone.
  std::vector<double> PerChannel(Value value, bool must_be_vector = false) const {
    const Tensor* constant = value.constant();
    const auto channels = std::ssize(affine_.scale);
    if (!constant || constant->dtype() != DType::kFloat32 || constant->rank() > rank_) return {};
    if (must_be_vector && constant->shape() != Shape{channels}) return {};
    if (constant->size() == 1) return std::vector<double>(channels, *constant->data<float>());
    if (constant->size() != channels || constant->dim(-1) != channels) return {};
    return {constant->data<float>(), constant->data<float>() + channels};
  }

  bool ComposeBatchNorm(const Step& norm, Affine& affine) const {
    const bool statistics_are_used = norm.mark != 0;
    if (norm.node.attrs.GetBool("is_training") || rank_ != 4 || statistics_are_used) return false;
    std::vector<double> scale = PerChannel(norm.inputs[1], true);
    const std::vector<double> offset = PerChannel(norm.inputs[2], true);
    const std::vector<double> mean = PerChannel(norm.inputs[3], true);
    const std::vector<double> variance = PerChannel(norm.inputs[4], true);
    if (scale.empty() || offset.empty() || mean.empty() || variance.empty()) return false;
    const double epsilon = norm.node.attrs.GetFloat("epsilon");
    for (size_t c = 0; c < scale.size(); ++c) scale[c] /= std::sqrt(variance[c] + epsilon);
    affine.Add(mean, -1);
    affine.Multiply(scale);
    affine.Add(offset, 1);
    return true;
  }

  bool ComposeArithmetic(const Step& step, Affine& affine) const {
    const bool chain_is_first = step.inputs[0].step == last_;
    std::vector<double> operand = PerChannel(OtherInput(step), step.Is("BiasAdd"));
    if (operand.empty()) return false;
    if (IsAdd(step) || (chain_is_first && (step.Is("BiasAdd") || step.Is("Sub")))) {
      affine.Add(operand, step.Is("Sub") ? -1 : 1);
    } else if (step.Is("Mul")) {
      affine.Multiply(operand);
    } else if (step.Is("RealDiv") && chain_is_first) {
      for (double& divisor : operand) divisor = 1 / divisor;
      affine.Multiply(operand);
    } else {
      return false;
    }
    return true;
  }

  bool AbsorbAffine() {
    Step* next = SoleUser();
    if (!next || affine_.scale.empty() || !IsChannelsLast(*next)) return false;
    Affine composed = affine_;
    const bool is_norm =
        next->Is("FusedBatchNorm") || next->Is("FusedBatchNormV2") || next->Is("FusedBatchNormV3");
    const bool fits = is_norm ? ComposeBatchNorm(*next, composed)
                              : next->inputs.size() == 2 && ComposeArithmetic(*next, composed);
    if (!fits || !composed.IsSafe()) return false;
    affine_ = std::move(composed);
    Absorb(*next);
    return true;
  }

  void AbsorbVariableBias() {
    Step* next = SoleUser();
    if (!next || !next->Is("BiasAdd") || !IsChannelsLast(*next) || next->inputs[0].step != last_)
      return;
    bias_ = next->inputs[1];
    Absorb(*next);
  }

  void AbsorbResidual() {
    Step* next = SoleUser();
    if (!next || !IsAdd(*next)) return;
    residual_ = OtherInput(*next);
    Absorb(*next);
  }

  void AbsorbActivation() {
    if (Step* next = SoleUser()) {
      for (const char* name : {"Relu", "Relu6", "LeakyRelu", "Sigmoid", "Tanh", "Elu"}) {
        if (!next->Is(name)) continue;
        attrs_.Set("activation", name);
        if (next->Is("LeakyRelu")) attrs_.Set("alpha", next->node.attrs.Get("alpha"));
        return Absorb(*next);
      }
    }
    Step* product = last_->user;  // x * sigmoid(x)
    if (last_->uses != 2 || !Follows(product) || !product->Is("Mul")) return;
    Step& sigmoid = *OtherInput(*product).step;
    if (!sigmoid.Is("Sigmoid") || sigmoid.uses != 1 || !Follows(&sigmoid)) return;
    attrs_.Set("activation", "Swish");
    Absorb(sigmoid);
    Absorb(*product);
  }

  Value ScaledWeights() const {
    const std::vector<double>& scale = affine_.scale;
    if (std::all_of(scale.begin(), scale.end(), [](double x) { return x == 1; })) {
      return product_.inputs[1];
    }
    const Tensor& weights = *product_.inputs[1].constant();
    const std::vector<float> factors(scale.begin(), scale.end());
    Tensor scaled(DType::kFloat32, weights.shape());
    const int64_t columns = channels_first_ ? weights.dim(1) : std::ssize(factors);
    const float* from = weights.data<float>();
    float* to = scaled.data<float>();
    ParallelFor(
        weights.size() / columns, static_cast<double>(columns), [&](int64_t begin, int64_t end) {
          for (int64_t r = begin; r < end; ++r) {
            for (int64_t c = 0; c < columns; ++c) {
              to[r * columns + c] = from[r * columns + c] * factors[channels_first_ ? r : c];
            }
          }
        });
    return region_.InsertConstant(position_, std::move(scaled));
  }

  // The chain's last step becomes the fused op: there, all of its inputs have been computed.
  void Emit() {
    if (affine_.has_shift) {
      Tensor bias(DType::kFloat32, {std::ssize(affine_.shift)});
      std::copy(affine_.shift.begin(), affine_.shift.end(), bias.data<float>());
      bias_ = region_.InsertConstant(position_, std::move(bias));
    }
    std::vector<Value> inputs{input_, ScaledWeights()};
    if (bias_.step) inputs.push_back(bias_);
    if (residual_.step) inputs.push_back(residual_);
    attrs_.Set("has_bias", bias_.step != nullptr);
    attrs_.Set("has_residual", residual_.step != nullptr);
    attrs_.Set("num_args", std::ssize(inputs) - 2);
    if (!attrs_.Has("activation")) attrs_.Set("activation", "Identity");

    last_->node = NodeSpec(*op_, std::move(attrs_), product_.node.name);
    last_->num_outputs = 1;
    last_->inputs = std::move(inputs);
    last_->is_pinned |= is_pinned_;
    for (const Value& guard : guards_) last_->AddGuard(guard);
    for (const Value& input : last_->inputs) input.step->user = last_;
  }

  Region& region_;
  const Region::Position position_;
  Step& product_;
  Step* last_;
  const OpDef* op_ = nullptr;
  AttrMap attrs_;
  int rank_ = 2;                 // of the weights, and the least that the output has
  bool channels_first_ = false;  // in the weights
  Affine affine_;                // has no channels unless the weights are constant
  Value input_, bias_, residual_;
  std::vector<Value> guards_;
  bool is_pinned_ = false;
};

// Step::mark, during this pass, says that an output other than the first is in use.
void MarkUsesOfLaterOutputs(Region& region) {
  for (Step& step : region.steps) step.mark = 0;
  const auto note = [](const std::vector<Value>& values) {
    for (const Value& value : values) value.step->mark |= value.index != 0;
  };
  for (const Step& step : region.steps) {
    note(step.inputs);
    note(step.guards);
  }
  note(region.results);
}

}  // namespace

const OpDef* FusedFormOf(const Step& step) {
  const AttrMap& attrs = step.node.attrs;
  const char* fused = nullptr;
  if (step.Is("Conv2D") && IsChannelsLast(step)) fused = "_Conv2DFused";
  if (step.Is("DepthwiseConv2dNative") && IsChannelsLast(step)) fused = "_DepthwiseConv2DFused";
  if (step.Is("MatMul")) fused = "_MatMulFused";
  if (step.Is("BatchMatMulV2") && !attrs.GetBool("adj_x")) {
    const Tensor* weights = step.inputs[1].constant();
    if (weights && weights->rank() == 2) fused = "_MatMulFused";
  }
  if (!fused || step.node.output_types[0] != DType::kFloat32 || attrs.Has("_kernel"))
    return nullptr;
  const KernelRegistry& kernels = KernelRegistry::Global();
  // A plugin's kernel for the op must not be bypassed.
  for (const KernelDef* kernel : kernels.KernelsOf(step.node.op->name)) {
    if (kernel->factory_with_data) return nullptr;
  }
  return kernels.KernelsOf(fused).empty() ? nullptr : &OpRegistry::Global().Get(fused);
}

void FuseIntoProducts(Region& region) {
  region.CountUses();
  MarkUsesOfLaterOutputs(region);
  for (auto position = region.steps.begin(); position != region.steps.end(); ++position) {
    for (Region& inner : position->regions) FuseIntoProducts(inner);
    Fusion(region, position).Run();
  }
}

}  // namespace tfcore
