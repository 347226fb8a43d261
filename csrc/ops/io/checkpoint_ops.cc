#include "core/op_registry.h"
#include "formats/tensor_slice.h"

namespace tfcore {
namespace {

void RequireScalars(const ShapeContext& context, int count) {
  for (int i = 0; i < count; ++i) {
    WithRank(context.input(i), 0, context.node().InputArg(i).name.c_str());
  }
}

// A scalar path, and then `lists` vectors with an item for each of `count` tensors.
void CheckArguments(const ShapeContext& context, int lists, int count) {
  RequireScalars(context, 1);
  for (int i = 1; i <= lists; ++i) {
    const std::string& name = context.node().InputArg(i).name;
    const int64_t length = WithRank(context.input(i), 1, name.c_str())[0];
    TFC_REQUIRE(length == kUnknownDim || length == count, name, " has ", length,
                " items, but there are ", count, " tensors");
  }
}

template <int kLists>
void SaveShape(ShapeContext& context) {
  CheckArguments(context, kLists, context.num_inputs() - kLists - 1);
}

void SetSliceShapes(ShapeContext& context) {
  const Tensor* specs = context.value(2);
  if (!specs || specs->size() != context.num_outputs()) return;
  for (int i = 0; i < context.num_outputs(); ++i) {
    const TString& text = specs->data<TString>()[i];
    if (text.empty()) continue;
    const SliceSpec spec = SliceSpec::Parse(text);
    context.set_output(i, spec.slice.ShapeIn(spec.whole));
  }
}

void RestoreV2Shape(ShapeContext& context) {
  CheckArguments(context, 2, context.num_outputs());
  SetSliceShapes(context);
}

void RestoreShape(ShapeContext& context) {
  RequireScalars(context, context.num_inputs());
  if (context.num_inputs() > 2) SetSliceShapes(context);
}

void MergeShape(ShapeContext& context) {
  WithRank(context.input(0), 1, "checkpoint_prefixes");
  WithRank(context.input(1), 0, "destination_prefix");
}

void FilenameShape(ShapeContext& context) {
  RequireScalars(context, context.num_inputs());
  shapes::Scalars(context);
}

}  // namespace

TFC_OPS(io, checkpoint) {
  ops.Add("SaveV2")
      .In("prefix: string")
      .In("tensor_names: string")
      .In("shape_and_slices: string")
      .In("tensors: dtypes")
      .Attr("dtypes: list(type) >= 1")
      .Stateful()
      .ShapeFn(SaveShape<2>);
  ops.Add("RestoreV2")
      .In("prefix: string")
      .In("tensor_names: string")
      .In("shape_and_slices: string")
      .Out("tensors: dtypes")
      .Attr("dtypes: list(type) >= 1")
      .Stateful()
      .ShapeFn(RestoreV2Shape);
  ops.Add("MergeV2Checkpoints")
      .In("checkpoint_prefixes: string")
      .In("destination_prefix: string")
      .Attr("delete_old_dirs: bool = true")
      .Attr("allow_missing_files: bool = false")
      .Stateful()
      .ShapeFn(MergeShape);
  ops.Add("Save")
      .In("filename: string")
      .In("tensor_names: string")
      .In("data: T")
      .Attr("T: list(type) >= 1")
      .Stateful()
      .ShapeFn(SaveShape<1>);
  ops.Add("SaveSlices")
      .In("filename: string")
      .In("tensor_names: string")
      .In("shapes_and_slices: string")
      .In("data: T")
      .Attr("T: list(type) >= 1")
      .Stateful()
      .ShapeFn(SaveShape<2>);
  ops.Add("Restore")
      .In("file_pattern: string")
      .In("tensor_name: string")
      .Out("tensor: dt")
      .Attr("dt: type")
      .Attr("preferred_shard: int = -1")
      .Stateful()
      .ShapeFn(RestoreShape);
  ops.Add("RestoreSlice")
      .In("file_pattern: string")
      .In("tensor_name: string")
      .In("shape_and_slice: string")
      .Out("tensor: dt")
      .Attr("dt: type")
      .Attr("preferred_shard: int = -1")
      .Stateful()
      .ShapeFn(RestoreShape);
  ops.Add("ShardedFilename")
      .In("basename: string")
      .In("shard: int32")
      .In("num_shards: int32")
      .Out("filename: string")
      .ShapeFn(FilenameShape);
  ops.Add("ShardedFilespec")
      .In("basename: string")
      .In("num_shards: int32")
      .Out("filename: string")
      .ShapeFn(FilenameShape);
}

}  // namespace tfcore
