#include "tensorflow/c/ops.h"

#include <algorithm>

#include "capi/internal.h"
#include "capi/plugin.h"
#include "core/codec.h"
#include "core/op_registry.h"
#include "proto/wire.h"
#include "tensorflow/c/c_api_experimental.h"

using namespace tfcore;
using namespace tfcore::capi;

struct TF_OpDefinitionBuilder {
  OpBuilder op;
};
struct TF_Library {
  std::string op_list;
};
struct TF_ShapeInferenceContext {
  ShapeContext& context;
};
struct TF_ShapeHandle {
  Shape shape = Shape::Unknown();
};
struct TF_DimensionHandle {
  int64_t size = kUnknownDim;
};

namespace {

using CShapeFunction = void (*)(TF_ShapeInferenceContext*, TF_Status*);

void CallShapeFunction(ShapeContext& context) {
  TF_ShapeInferenceContext wrapped{context};
  TF_Status status;
  reinterpret_cast<CShapeFunction>(context.node().op->shape_data)(&wrapped, &status);
  ThrowIfFailed(status);
}

int Clamped(int64_t bound) {
  return static_cast<int>(std::clamp<int64_t>(bound, -kMaxRank - 1, kMaxRank + 1));
}

void Constrain(Shape (*rule)(const Shape&, int, const char*), TF_ShapeHandle* shape, int64_t rank,
               TF_ShapeHandle* result, TF_Status* status) {
  Guard(status,
        [&] { Deref(result).shape = rule(Deref(shape).shape, Clamped(rank), "the shape"); });
}

}  // namespace

TF_Library* TF_LoadLibrary(const char* path, TF_Status* status) {
  return GuardOrNull(status, [&] {
    proto::Writer list;
    for (const PluginReport::Item& item : LoadPlugin(std::string(Text(path))).provides) {
      if (item.kind == "op") list.Bytes(1, EncodeOpDef(OpRegistry::Global().Get(item.name)));
    }
    return new TF_Library{list.Take()};
  });
}

TF_Library* TF_LoadPluggableDeviceLibrary(const char* path, TF_Status* status) {
  return TF_LoadLibrary(path, status);
}

void TF_DeletePluggableDeviceLibraryHandle(TF_Library* library) { delete library; }

TF_Buffer TF_GetOpList(TF_Library* library) {
  return library ? TF_Buffer{library->op_list.data(), library->op_list.size()} : TF_Buffer{};
}

void TF_DeleteLibraryHandle(TF_Library* library) { delete library; }

TF_OpDefinitionBuilder* TF_NewOpDefinitionBuilder(const char* op_name) {
  return new TF_OpDefinitionBuilder{OpBuilder(Text(op_name))};
}

void TF_RegisterOpDefinition(TF_OpDefinitionBuilder* builder, TF_Status* status) {
  Guard(status, [&] {
    OrFailPlugin([&] {
      const std::string& name = Deref(builder).op.name();
      TFC_REQUIRE(!name.empty(), "an op needs a name");
      Claim("op", name);
      if (OpRegistry::Global().Find(name)) {
        Fail(Code::kAlreadyExists, "the op '", name, "' is already registered by tfcore");
      }
      Stage("op", name,
            [op = builder->op.Build()]() mutable { OpRegistry::Global().Register(std::move(op)); });
    });
  });
  delete builder;
}

void TF_DeleteOpDefinitionBuilder(TF_OpDefinitionBuilder* builder) { delete builder; }

void TF_OpDefinitionBuilderAddInput(TF_OpDefinitionBuilder* builder, const char* spec) {
  if (builder) builder->op.In(Text(spec));
}

void TF_OpDefinitionBuilderAddOutput(TF_OpDefinitionBuilder* builder, const char* spec) {
  if (builder) builder->op.Out(Text(spec));
}

void TF_OpDefinitionBuilderAddAttr(TF_OpDefinitionBuilder* builder, const char* spec) {
  if (builder) builder->op.Attr(Text(spec));
}

void TF_OpDefinitionBuilderSetIsStateful(TF_OpDefinitionBuilder* builder, bool value) {
  if (builder) builder->op.Stateful(value);
}

void TF_OpDefinitionBuilderSetIsCommutative(TF_OpDefinitionBuilder* builder, bool value) {
  if (builder) builder->op.Commutative(value);
}

void TF_OpDefinitionBuilderSetIsAggregate(TF_OpDefinitionBuilder* builder, bool value) {
  if (builder) builder->op.Aggregate(value);
}

void TF_OpDefinitionBuilderSetAllowsUninitializedInput(TF_OpDefinitionBuilder* builder,
                                                       bool value) {
  if (builder) builder->op.AllowsUninitializedInput(value);
}

void TF_OpDefinitionBuilderDeprecated(TF_OpDefinitionBuilder* builder, int version,
                                      const char* explanation) {
  if (builder) builder->op.Deprecated(version, Text(explanation));
}

void TF_OpDefinitionBuilderSetShapeInferenceFunction(TF_OpDefinitionBuilder* builder,
                                                     CShapeFunction function) {
  if (builder && function)
    builder->op.ShapeFn(CallShapeFunction, reinterpret_cast<void*>(function));
}

TF_ShapeHandle* TF_NewShapeHandle() { return new TF_ShapeHandle; }

TF_ShapeHandle* TF_ShapeInferenceContextScalar(TF_ShapeInferenceContext*) {
  return new TF_ShapeHandle{Shape()};
}

TF_ShapeHandle* TF_ShapeInferenceContextVectorFromSize(TF_ShapeInferenceContext*, size_t size) {
  return new TF_ShapeHandle{Shape{std::max(static_cast<int64_t>(size), kUnknownDim)}};
}

void TF_DeleteShapeHandle(TF_ShapeHandle* shape) { delete shape; }

TF_DimensionHandle* TF_NewDimensionHandle() { return new TF_DimensionHandle; }

void TF_DeleteDimensionHandle(TF_DimensionHandle* dim) { delete dim; }

int64_t TF_ShapeInferenceContextNumInputs(TF_ShapeInferenceContext* ctx) {
  return ctx ? ctx->context.num_inputs() : 0;
}

void TF_ShapeInferenceContextGetInput(TF_ShapeInferenceContext* ctx, int index,
                                      TF_ShapeHandle* result, TF_Status* status) {
  Guard(status, [&] {
    TFC_REQUIRE(index >= 0 && index < Deref(ctx).context.num_inputs(), "the op has no input ",
                index);
    Deref(result).shape = ctx->context.input(index);
  });
}

void TF_ShapeInferenceContextSetOutput(TF_ShapeInferenceContext* ctx, int index,
                                       TF_ShapeHandle* shape, TF_Status* status) {
  Guard(status, [&] {
    TFC_REQUIRE(index >= 0 && index < Deref(ctx).context.num_outputs(), "the op has no output ",
                index);
    ctx->context.set_output(index, Deref(shape).shape);
  });
}

void TF_ShapeInferenceContextSetUnknownShape(TF_ShapeInferenceContext* ctx, TF_Status* status) {
  Guard(status, [&] {
    for (Shape& output : Deref(ctx).context.outputs()) output = Shape::Unknown();
  });
}

void TF_ShapeInferenceContext_GetAttrType(TF_ShapeInferenceContext* ctx, const char* name,
                                          TF_DataType* value, TF_Status* status) {
  Guard(status, [&] { Deref(value) = ToC(Deref(ctx).context.attrs().GetType(Text(name))); });
}

int64_t TF_ShapeInferenceContextRank(TF_ShapeInferenceContext*, TF_ShapeHandle* shape) {
  return shape ? shape->shape.rank() : -1;
}

int TF_ShapeInferenceContextRankKnown(TF_ShapeInferenceContext*, TF_ShapeHandle* shape) {
  return shape && shape->shape.has_rank();
}

int64_t TF_DimensionHandleValue(TF_DimensionHandle* dim) { return dim ? dim->size : kUnknownDim; }

int TF_DimensionHandleValueKnown(TF_DimensionHandle* dim) { return dim && dim->size >= 0; }

void TF_ShapeInferenceContextDim(TF_ShapeInferenceContext*, TF_ShapeHandle* shape, int64_t axis,
                                 TF_DimensionHandle* result) {
  Guard(nullptr, [&] {
    Deref(result).size = kUnknownDim;
    result->size = Deref(shape).shape.dim(axis);
  });
}

void TF_ShapeInferenceContextWithRank(TF_ShapeInferenceContext*, TF_ShapeHandle* shape,
                                      int64_t rank, TF_ShapeHandle* result, TF_Status* status) {
  Constrain(WithRank, shape, rank, result, status);
}

void TF_ShapeInferenceContextWithRankAtLeast(TF_ShapeInferenceContext*, TF_ShapeHandle* shape,
                                             int64_t rank, TF_ShapeHandle* result,
                                             TF_Status* status) {
  Constrain(WithRankAtLeast, shape, rank, result, status);
}

void TF_ShapeInferenceContextWithRankAtMost(TF_ShapeInferenceContext*, TF_ShapeHandle* shape,
                                            int64_t rank, TF_ShapeHandle* result,
                                            TF_Status* status) {
  Constrain(WithRankAtMost, shape, rank, result, status);
}

void TF_ShapeInferenceContextSubshape(TF_ShapeInferenceContext*, TF_ShapeHandle* shape,
                                      int64_t start, int64_t end, TF_ShapeHandle* result,
                                      TF_Status* status) {
  Guard(status,
        [&] { Deref(result).shape = Deref(shape).shape.Slice(Clamped(start), Clamped(end)); });
}

void TF_ShapeInferenceContextConcatenateShapes(TF_ShapeInferenceContext*, TF_ShapeHandle* first,
                                               TF_ShapeHandle* second, TF_ShapeHandle* result,
                                               TF_Status* status) {
  Guard(status,
        [&] { Deref(result).shape = Shape(Deref(first).shape).Append(Deref(second).shape); });
}
