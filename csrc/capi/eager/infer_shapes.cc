// TFE_InferShapes: an op's shape function, on shapes that the caller describes.
#include "capi/eager/objects.h"
#include "core/shape_context.h"
#include "tensorflow/c/c_api_experimental.h"

using namespace tfcore;
using namespace tfcore::capi;

namespace {

Shape ShapeOf(const TF_ShapeAndType& item) { return PartialShapeFromC(item.dims, item.num_dims); }

void Describe(TF_ShapeAndTypeList* list, int index, const Shape& shape) {
  if (!shape.has_rank()) return TF_ShapeAndTypeListSetUnknownShape(list, index);
  TF_ShapeAndTypeListSetShape(list, index, shape.begin(), shape.rank());
}

// Shapes seldom depend on types, so callers leave the attributes that inputs would have set.
AttrMap WithStandIns(const OpDef& op, AttrMap attrs, int num_inputs) {
  for (const ArgDef& arg : op.inputs) {
    const int64_t count = std::max<int64_t>(0, num_inputs + 1 - std::ssize(op.inputs));
    if (!arg.number_attr.empty() && !attrs.Has(arg.number_attr)) attrs.Set(arg.number_attr, count);
    if (!arg.type_list_attr.empty() && !attrs.Has(arg.type_list_attr)) {
      attrs.Set(arg.type_list_attr, AttrValue::Types(std::vector(count, DType::kFloat32)));
    }
  }
  for (const AttrDef& attr : op.attrs) {
    if (attr.kind != AttrValue::Kind::kType || attr.is_list || attrs.Has(attr.name)) continue;
    if (attr.default_value.kind() != AttrValue::Kind::kNone) continue;
    attrs.Set(attr.name, attr.allowed.empty() ? DType::kFloat32 : attr.allowed[0]);
  }
  return attrs;
}

class DescribedInputs final : public ShapeContext {
 public:
  using ShapeContext::ShapeContext;

  const Shape& input(int index) const override { return shapes[index]; }
  const Tensor* value(int index) const override {
    return values && values[index] ? &values[index]->tensor : nullptr;
  }
  Shape ValueAsShape(int index) const override {
    const bool is_given = index < std::ssize(values_as_shapes) && !value(index);
    return is_given ? ShapeOf(values_as_shapes[index]) : ShapeContext::ValueAsShape(index);
  }
  HandleInfo handle(int index) const override {
    const TF_ShapeAndTypeList* list = resources ? resources[index] : nullptr;
    if (!list || list->num_items < 1) return {};
    const TF_ShapeAndType& item = Deref(list->items);
    return {item.dtype == 0 ? DType::kInvalid : FromC(item.dtype), ShapeOf(item)};
  }

  std::vector<Shape> shapes;
  TF_Tensor** values = nullptr;
  std::span<const TF_ShapeAndType> values_as_shapes;
  TF_ShapeAndTypeList** resources = nullptr;
};

}  // namespace

void TFE_InferShapes(TFE_Op* op, TF_ShapeAndTypeList* input_shapes, TF_Tensor** input_tensors,
                     TF_ShapeAndTypeList* input_tensor_as_shapes,
                     TF_ShapeAndTypeList** input_resource_shapes_and_types,
                     TF_ShapeAndTypeList** output_shapes,
                     TF_ShapeAndTypeList*** output_resource_shapes_and_types, TF_Status* status) {
  Guard(status, [&] {
    const OpDef& schema = Deref(op).schema();
    const auto items = SpanOf(Deref(input_shapes).items, Deref(input_shapes).num_items);
    const NodeSpec node(schema, WithStandIns(schema, op->attrs.values, input_shapes->num_items));
    TFC_REQUIRE(items.size() == node.input_types.size(), schema.name, " takes ",
                node.input_types.size(), " inputs, but got ", items.size(), " shapes");
    DescribedInputs context(node);
    context.values = input_tensors;
    context.resources = input_resource_shapes_and_types;
    if (const TF_ShapeAndTypeList* list = input_tensor_as_shapes) {
      context.values_as_shapes = SpanOf(list->items, list->num_items);
    }
    for (int i = 0; i < std::ssize(items); ++i) {
      const Tensor* value = context.value(i);
      context.shapes.push_back(value ? value->shape() : ShapeOf(items[i]));
      TFC_REQUIRE(!value || value->dtype() == node.input_types[i] ||
                      (kIndexTypes.Has(value->dtype()) && kIndexTypes.Has(node.input_types[i])),
                  "input ", i, " of ", schema.name, " must be ", node.input_types[i], ", but is ",
                  *value);
    }
    if (schema.shape_function) schema.shape_function(context);

    const int count = context.num_outputs();
    Deref(output_shapes);
    *output_shapes = TF_NewShapeAndTypeList(count);
    for (int i = 0; i < count; ++i) Describe(*output_shapes, i, context.outputs()[i]);
    if (!output_resource_shapes_and_types) return;
    TF_ShapeAndTypeList** lists = *output_resource_shapes_and_types =
        new TF_ShapeAndTypeList*[count];
    for (int i = 0; i < count; ++i) {
      const HandleInfo info = context.handles().empty() ? HandleInfo{} : context.handles()[i];
      lists[i] = TF_NewShapeAndTypeList(info.dtype != DType::kInvalid);
      if (info.dtype == DType::kInvalid) continue;
      Describe(lists[i], 0, info.shape);
      TF_ShapeAndTypeListSetDtype(lists[i], 0, ToC(info.dtype));
    }
  });
}
