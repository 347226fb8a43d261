#include "capi/lookup_only_ops.h"

#include "core/op_registry.h"

namespace tfcore::capi {
namespace {

// Lists of specs, separated by semicolons.
struct Schema {
  std::string_view name, inputs, outputs, attrs, shared_attrs;
};

constexpr std::string_view kEpilogue =
    "num_args: int >= 0;fused_ops: list(string) = [];epsilon: float = 0.0001;"
    "leakyrelu_alpha: float = 0.2";
constexpr std::string_view kBatchNorm =
    "U: {float};epsilon: float = 0.0001;num_side_inputs: int >= 0 = 0;"
    "activation_mode: string = 'Identity';is_training: bool = true";

constexpr Schema kSchemas[] = {
    {"_Arg", "", "output: T", "T: type;index: int >= 0"},
    {"_Retval", "input: T", "", "T: type;index: int >= 0"},
    {"_FusedMatMul", "a: T;b: T;args: num_args * T", "product: T",
     "T: {bfloat16, half, float};transpose_a: bool = false;transpose_b: bool = false", kEpilogue},
    {"_FusedConv2D", "input: T;filter: T;args: TArgs;host_args: num_host_args * float", "output: T",
     "T: {half, float, double, int8, qint8};TArgs: list(type) >= 1;num_host_args: int >= 0 = 0;"
     "strides: list(int);padding: {'SAME', 'VALID', 'EXPLICIT'};explicit_paddings: list(int) = [];"
     "data_format: {'NHWC', 'NCHW', 'NCHW_VECT_C'} = 'NHWC';"
     "filter_format: {'HWIO', 'OIHW', 'OIHW_VECT_I'} = 'HWIO';dilations: list(int) = [1, 1, 1, 1];"
     "use_cudnn_on_gpu: bool = true",
     kEpilogue},
    {"_FusedDepthwiseConv2dNative", "input: T;filter: T;args: num_args * T", "output: T",
     "T: {half, bfloat16, float, double};strides: list(int);padding: {'SAME', 'VALID'};"
     "data_format: {'NHWC', 'NCHW'} = 'NHWC';dilations: list(int) = [1, 1, 1, 1]",
     kEpilogue},
    {"_FusedBatchNormEx",
     "x: T;scale: U;offset: U;mean: U;variance: U;side_input: num_side_inputs * T",
     "y: T;batch_mean: U;batch_variance: U;reserve_space_1: U;reserve_space_2: U;"
     "reserve_space_3: U",
     "T: {half, float, bfloat16};exponential_avg_factor: float = 1.0;"
     "data_format: {'NHWC', 'NCHW'} = 'NHWC'",
     kBatchNorm},
    {"_FusedBatchNormGradEx",
     "y_backprop: T;x: T;scale: float;reserve_space_1: U;reserve_space_2: U;reserve_space_3: U;"
     "offset: float;y: T",
     "x_backprop: T;scale_backprop: U;offset_backprop: U;reserve_space_4: U;reserve_space_5: U;"
     "side_input_backprop: num_side_inputs * T",
     "T: {half, float};data_format: {'NHWC', 'NCHW', 'NDHWC', 'NCDHW'} = 'NHWC'", kBatchNorm},
};

void AddEach(OpBuilder& builder, OpBuilder& (OpBuilder::*add)(std::string_view),
             std::string_view specs) {
  while (!specs.empty()) {
    const std::string_view spec = specs.substr(0, specs.find(';'));
    (builder.*add)(spec);
    specs.remove_prefix(std::min(specs.size(), spec.size() + 1));
  }
}

}  // namespace

std::optional<OpDef> LookupOnlyOp(std::string_view name) {
  for (const Schema& schema : kSchemas) {
    if (schema.name != name) continue;
    OpBuilder builder(name);
    AddEach(builder, &OpBuilder::In, schema.inputs);
    AddEach(builder, &OpBuilder::Out, schema.outputs);
    AddEach(builder, &OpBuilder::Attr, schema.attrs);
    AddEach(builder, &OpBuilder::Attr, schema.shared_attrs);
    return builder.Stateful(name == "_Arg" || name == "_Retval").Build();
  }
  return std::nullopt;
}

}  // namespace tfcore::capi
