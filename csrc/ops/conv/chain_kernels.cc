// _ConvChain: a few fused convolutions, each of which reads the one before. See conv_ops.cc.
#include "ops/conv/forward_kernel.h"
#include "simd/bands.h"

namespace tfcore {
namespace {

using simd::kMaxBandedStages;

class ConvChain : public Kernel {
 public:
  explicit ConvChain(KernelSetup& setup) {
    const std::vector<AttrValue>& stages = setup.attrs().Get("stages").as_list();
    TFC_REQUIRE(stages.size() <= kMaxBandedStages, "a chain has at most ", kMaxBandedStages,
                " stages, not ", stages.size());
    int next_input = 1;
    for (const AttrValue& stage : stages) {
      next_input = AddStage(stage.as_function(), setup, next_input);
    }
    TFC_REQUIRE(next_input == std::ssize(setup.node().input_types), "the stages take ", next_input,
                " inputs, but there are ", setup.node().input_types.size());
  }

  void Compute(KernelContext& ctx) override {
    Tensor value = ctx.input(0);
    Shape shapes[kMaxBandedStages];
    simd::ConvGeometry geometries[kMaxBandedStages];
    if (Measure(ctx, shapes, geometries) && simd::BandsPay({geometries, count_})) {
      value = RunInBands(ctx, shapes, geometries);
    } else {
      for (size_t s = 0; s < count_; ++s) {
        value = Run(s, ctx, value, [&](KernelContext& own) { stages_[s].kernel->Compute(own); });
      }
    }
    ctx.set_output(0, std::move(value));
  }

 private:
  struct Stage {
    NodeSpec node;
    Ref<FusedConv> kernel;
    int first_input = 0;  // where the chain has its filter
  };

  // Returns the position of the next stage's first input.
  int AddStage(const FunctionName& call, KernelSetup& setup, int first_input) {
    TFC_REQUIRE(call.name == "_Conv2DFused" || call.name == "_DepthwiseConv2DFused", "'", call.name,
                "' cannot be a stage of a chain");
    Stage& stage = stages_[count_++];
    stage.node = NodeSpec(OpRegistry::Global().Get(call.name), call.attrs, setup.node().name);
    stage.first_input = first_input;
    std::vector<Tensor> constants(stage.node.input_types.size());
    if (const Tensor* filter = setup.constant(first_input)) constants[1] = *filter;
    KernelSetup own(stage.node, std::move(constants));
    stage.kernel = MakeRef<FusedConv>(own);
    if (own.is_released(1)) setup.ReleaseConstant(first_input);
    return first_input + static_cast<int>(stage.node.input_types.size()) - 1;
  }

  // Calls `body` with the context of a stage whose first input is `x`, and returns its output.
  Tensor Run(size_t s, const KernelContext& ctx, const Tensor& x,
             FunctionRef<void(KernelContext&)> body) const {
    const Stage& stage = stages_[s];
    const Tensor* inputs[4] = {&x};  // and the filter, the bias and the residual
    for (int i = 1; i < std::ssize(stage.node.input_types); ++i) {
      inputs[i] = &ctx.input(stage.first_input + i - 1);
    }
    Tensor output;
    // No input is marked as expiring, so the stage changes none of them.
    KernelContext own(stage.node, const_cast<Tensor* const*>(inputs), &output, ctx.resources());
    body(own);
    return output;
  }

  // Gives each stage's output shape and geometry, unless the stages cannot run in bands.
  bool Measure(const KernelContext& ctx, Shape* shapes, simd::ConvGeometry* geometries) const {
    for (size_t s = 0; s < count_; ++s) {
      const FusedConv& conv = *stages_[s].kernel;
      const Shape& input = s == 0 ? ctx.input(0).shape() : shapes[s - 1];
      if (!conv.constant() || (s + 1 < count_ && conv.epilogue().has_residual())) return false;
      shapes[s] = conv.rule().OutputShape(input, conv.constant_shape());
      if (input.num_elements() == 0 || shapes[s].num_elements() == 0) return false;
      geometries[s] = MakeGeometry(conv.rule(), input, conv.constant_shape(), shapes[s]);
      if (RepeatsChannels(geometries[s])) return false;
    }
    return true;
  }

  Tensor RunInBands(const KernelContext& ctx, const Shape* shapes,
                    const simd::ConvGeometry* geometries) const {
    const size_t last = count_ - 1;
    simd::Output<float> inner[kMaxBandedStages];
    for (size_t s = 0; s < last; ++s) {
      Run(s, ctx, Tensor(), [&](KernelContext& own) {
        inner[s] = stages_[s].kernel->epilogue().BiasAndActivation(own, shapes[s]);
      });
    }
    const auto compute = [&](size_t s, const simd::ConvGeometry& part, const float* input,
                             simd::Output<float> out) {
      if (s != last) out = {out.data, out.stride, inner[s].bias, nullptr, inner[s].activation};
      stages_[s].kernel->constant()->Apply(part, input, out);
    };
    return Run(last, ctx, Tensor(), [&](KernelContext& own) {
      stages_[last].kernel->epilogue().Run(own, shapes[last], false, [&](const auto& out) {
        simd::ConvolveInBands({geometries, count_}, ctx.input(0).data<float>(), out, compute);
      });
    });
  }

  Stage stages_[kMaxBandedStages];
  size_t count_ = 0;
};

}  // namespace

TFC_KERNELS(conv, chain) { TFC_KERNEL(_ConvChain, Make<ConvChain>); }

}  // namespace tfcore
