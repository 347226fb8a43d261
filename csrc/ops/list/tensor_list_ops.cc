#include "core/op_registry.h"

namespace tfcore {
namespace {

// What is known of the elements of the list in an input.
Shape ElementShape(const ShapeContext& c, int input) {
  const HandleInfo list = c.handle(input);
  const DType dtype = c.attrs().GetType("element_dtype");
  TFC_REQUIRE(list.dtype == DType::kInvalid || list.dtype == dtype, "the list holds ", list.dtype,
              ", but element_dtype is ", dtype);
  return list.shape;
}

// The same for the list in input 0, given also a shape that its elements must fit.
Shape ElementShape(const ShapeContext& c, const Shape& required) {
  return Merge(ElementShape(c, 0), required, "element shapes");
}

void SetList(ShapeContext& c, Shape element_shape, Shape lists = {}) {
  c.set_output(0, std::move(lists));
  c.set_handle(0, {c.attrs().GetType("element_dtype"), std::move(element_shape)});
}

Shape RowShape(const Shape& tensor) { return WithRankAtLeast(tensor, 1, "tensor").Slice(1); }

void NewListShape(ShapeContext& c) { SetList(c, c.ValueAsShape(0)); }

// For ops that store input kItem as one element.
template <int kItem>
void StoreShape(ShapeContext& c) {
  ElementShape(c, c.input(kItem));
  SetList(c, ElementShape(c, 0));
}

// For ops that make a list from the rows of input 0.
template <int kElementShape>
void FromRowsShape(ShapeContext& c) {
  const Shape declared = c.ValueAsShape(kElementShape);
  Merge(declared, RowShape(c.input(0)), "element_shape and the tensor's rows");
  SetList(c, declared);
}

void ScatterIntoShape(ShapeContext& c) {
  WithRank(c.input(2), 1, "indices");
  ElementShape(c, RowShape(c.input(1)));
  SetList(c, ElementShape(c, 0));
}

void PushBackBatchShape(ShapeContext& c) {
  ElementShape(c, RowShape(c.input(1)));
  const int64_t batch =
      MergeDims(WithRank(c.input(0), 1, "input_handles")[0], c.input(1).dim(0), "batch sizes");
  SetList(c, ElementShape(c, 0), {batch});
}

void PopBackShape(ShapeContext& c) {
  SetList(c, ElementShape(c, 0));
  c.set_output(1, ElementShape(c, 0));
}

void GetItemShape(ShapeContext& c) { c.set_output(0, ElementShape(c, c.ValueAsShape(2))); }

void StackShape(ShapeContext& c) {
  WithRank(c.input(0), 0, "input_handle");
  const int64_t count = c.attrs().GetInt("num_elements");
  TFC_REQUIRE(count >= -1, "num_elements must be -1 or a length, but is ", count);
  c.set_output(0, ElementShape(c, c.ValueAsShape(1)).Insert(0, count));
}

void GatherShape(ShapeContext& c) {
  const int64_t count = c.input(1).num_elements();
  c.set_output(0, ElementShape(c, c.ValueAsShape(2)).Insert(0, count));
}

void ConcatShape(ShapeContext& c) {
  WithRank(c.input(0), 0, "input_handle");
  const Shape declared =
      c.num_inputs() > 1 ? c.ValueAsShape(1) : c.attrs().GetShape("element_shape");
  const Shape element = WithRankAtLeast(ElementShape(c, declared), 1, "an element");
  c.set_output(0, element.Slice(1).Insert(0, kUnknownDim));
  c.set_output(1, {kUnknownDim});
}

void SplitShape(ShapeContext& c) {
  WithRank(c.input(2), 1, "lengths");
  const Shape declared = c.ValueAsShape(1);
  Merge(declared, RowShape(c.input(0)).Insert(0, kUnknownDim), "element_shape and the tensor");
  SetList(c, declared);
}

void ConcatListsShape(ShapeContext& c) {
  SetList(c, Merge(ElementShape(c, 0), ElementShape(c, 1), "element shapes"),
          Merge(c.input(0), c.input(1)));
}

void ResizeShape(ShapeContext& c) {
  WithRank(c.input(1), 0, "size");
  c.set_output(0, {});
  c.set_handle(0, c.handle(0));
}

void ElementShapeShape(ShapeContext& c) {
  const Shape element = c.handle(0).shape;
  if (element.has_rank()) c.set_output(0, {element.rank()});
}

}  // namespace

TFC_OPS(list, tensor_list) {
  const auto on_list = [&](const char* name) -> OpBuilder& {
    return ops.Add(name).In("input_handle: variant").Attr("element_dtype: type");
  };
  const auto new_list = [&](const char* name) -> OpBuilder& {
    return ops.Add(name).Attr("element_dtype: type").Attr("shape_type: {int32, int64}");
  };
  const auto from_tensor = [&](const char* name) -> OpBuilder& {
    return new_list(name).In("tensor: element_dtype").Out("output_handle: variant");
  };

  new_list("EmptyTensorList")
      .In("element_shape: shape_type")
      .In("max_num_elements: int32")
      .Out("handle: variant")
      .ShapeFn(NewListShape);
  new_list("TensorListReserve")
      .In("element_shape: shape_type")
      .In("num_elements: int32")
      .Out("handle: variant")
      .ShapeFn(NewListShape);
  from_tensor("TensorListFromTensor").In("element_shape: shape_type").ShapeFn(FromRowsShape<1>);
  from_tensor("TensorListScatter")
      .In("indices: int32")
      .In("element_shape: shape_type")
      .ShapeFn(FromRowsShape<2>);
  from_tensor("TensorListScatterV2")
      .In("indices: int32")
      .In("element_shape: shape_type")
      .In("num_elements: int32")
      .ShapeFn(FromRowsShape<2>);
  from_tensor("TensorListSplit")
      .In("element_shape: shape_type")
      .In("lengths: int64")
      .ShapeFn(SplitShape);

  on_list("TensorListPushBack")
      .In("tensor: element_dtype")
      .Out("output_handle: variant")
      .ShapeFn(StoreShape<1>);
  on_list("TensorListSetItem")
      .In("index: int32")
      .In("item: element_dtype")
      .Out("output_handle: variant")
      .Attr("resize_if_index_out_of_bounds: bool = false")
      .ShapeFn(StoreShape<2>);
  on_list("TensorListScatterIntoExistingList")
      .In("tensor: element_dtype")
      .In("indices: int32")
      .Out("output_handle: variant")
      .ShapeFn(ScatterIntoShape);
  on_list("TensorListPopBack")
      .In("element_shape: int32")
      .Out("output_handle: variant")
      .Out("tensor: element_dtype")
      .ShapeFn(PopBackShape);
  on_list("TensorListGetItem")
      .In("index: int32")
      .In("element_shape: Tshape")
      .Out("item: element_dtype")
      .Attr("Tshape: {int32, int64} = DT_INT32")
      .ShapeFn(GetItemShape);
  on_list("TensorListStack")
      .In("element_shape: int32")
      .Out("tensor: element_dtype")
      .Attr("num_elements: int = -1")
      .ShapeFn(StackShape);
  on_list("TensorListGather")
      .In("indices: int32")
      .In("element_shape: int32")
      .Out("values: element_dtype")
      .ShapeFn(GatherShape);
  on_list("TensorListConcat")
      .Out("tensor: element_dtype")
      .Out("lengths: int64")
      .Attr("element_shape: shape = { unknown_rank: true }")
      .ShapeFn(ConcatShape);
  on_list("TensorListConcatV2")
      .In("element_shape: shape_type")
      .In("leading_dims: int64")
      .Out("tensor: element_dtype")
      .Out("lengths: int64")
      .Attr("shape_type: {int32, int64}")
      .ShapeFn(ConcatShape);

  ops.Add("TensorListLength")
      .In("input_handle: variant")
      .Out("length: int32")
      .ShapeFn(shapes::Scalars);
  ops.Add("TensorListElementShape")
      .In("input_handle: variant")
      .Out("element_shape: shape_type")
      .Attr("shape_type: {int32, int64}")
      .ShapeFn(ElementShapeShape);
  ops.Add("TensorListResize")
      .In("input_handle: variant")
      .In("size: int32")
      .Out("output_handle: variant")
      .ShapeFn(ResizeShape);
  ops.Add("TensorListPushBackBatch")
      .In("input_handles: variant")
      .In("tensor: element_dtype")
      .Out("output_handles: variant")
      .Attr("element_dtype: type")
      .ShapeFn(PushBackBatchShape);
  ops.Add("TensorListConcatLists")
      .In("input_a: variant")
      .In("input_b: variant")
      .Out("output: variant")
      .Attr("element_dtype: type")
      .ShapeFn(ConcatListsShape);
}

}  // namespace tfcore
