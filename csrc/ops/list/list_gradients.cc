// The gradient for a list is a list of the same length, in which an unset element stands for zeros.
#include "autodiff/gradient.h"

namespace tfcore {
namespace {

Val AnyShape() { return Int(-1); }
Val Length(Val list) { return Op("TensorListLength", list); }
Val SizedLike(Val gradient, Val list) { return Op("TensorListResize", {gradient, Length(list)}); }
Val ZerosFor(Grad& g) { return g.Op("TensorListReserve", {AnyShape(), Length(g.x())}); }
Val SetItem(Val list, Val index, Val item) { return Op("TensorListSetItem", {list, index, item}); }

// The gradient of the rows that the op wrote at these indices.
Val Rows(Grad& g, Val rows, Val indices) {
  return LikeInput(g.Op("TensorListGather", {g.dy(), indices, Dims(rows, 1)}), rows);
}

void PushBack(Grad& g) {
  const Val popped = g.Op("TensorListPopBack", {g.dy(), ShapeOf(g.x(1))});
  g.set(0, popped[0]);
  g.set(1, LikeInput(popped[1], g.x(1)));
}

// The item is read first, so that the list can then be changed in place.
void Item(Grad& g) {
  const Val item = g.Op("TensorListGetItem", {g.dy(), g.x(1), ShapeOf(g.x(2))});
  g.set(2, LikeInput(item, g.x(2)));
  if (!g.wants(0)) return;
  const Val cleared = SetItem(g.dy(), g.x(1), Op("ZerosLike", item));
  g.set(0, g.flag("resize_if_index_out_of_bounds") ? SizedLike(cleared, g.x()) : cleared);
}

Val ListGather(Grad& g, int) {
  const Val distinct = Op("Unique", g.x(1));
  const Val rows = AddRows(g.dy(), distinct[1], SizeOf(distinct));
  return Op("TensorListScatterIntoExistingList", {ZerosFor(g), rows, distinct});
}

Val ScatterInto(Grad& g, int input) {
  if (input == 1) return Rows(g, g.x(1), g.x(2));
  return SizedLike(g.Again({g.dy(), ZerosLike(g.x(1)), g.x(2)}), g.x());
}

void OptionalFromValue(Grad& g) {
  const AttrValue types = AttrValue::Types(g.node().input_types);
  std::vector<AttrValue> shapes;
  for (int i = 0; i < g.num_inputs(); ++i) shapes.emplace_back(g.x(i).shape());
  const Val values = Op("OptionalGetValue", {g.dy()},
                        {{"output_types", types}, {"output_shapes", AttrValue::List(shapes)}});
  for (int i = 0; i < g.num_inputs(); ++i) g.set(i, values[i]);
}

}  // namespace

TFC_GRADIENTS(list, list) {
  rules.Add("TensorListFromTensor", kShapes, [](Grad& g, int) {
    return LikeInput(g.Op("TensorListStack", {g.dy(), Dims(g.x(), 1)}), g.x());
  });
  rules.Add("TensorListStack", kShapes,
            [](Grad& g, int) { return Op("TensorListFromTensor", {g.dy(), AnyShape()}); });
  rules.Add("TensorListPushBack", kShapes, PushBack);
  rules.Add("TensorListPopBack", kShapes,
            [](Grad& g, int) { return Op("TensorListPushBack", {g.dy(0), g.dy(1)}); });
  rules.Add("TensorListGetItem", kShapes,
            [](Grad& g, int) { return SetItem(ZerosFor(g), g.x(1), g.dy()); });
  rules.Add("TensorListSetItem", kShapes, Item);
  rules.Add("TensorListGather", kShapes, ListGather);
  rules.Add("TensorListScatter TensorListScatterV2", kShapes,
            [](Grad& g, int) { return Rows(g, g.x(), g.x(1)); });
  rules.Add("TensorListScatterIntoExistingList", kShapes, ScatterInto);
  rules.Add("TensorListResize", kShapes, [](Grad& g, int) { return SizedLike(g.dy(), g.x()); });
  rules.Add("TensorListConcat TensorListConcatV2", kShapes,
            [](Grad& g, int) { return Op("TensorListSplit", {g.dy(), AnyShape(), g.y(1)}); });
  rules.Add("TensorListSplit", kShapes, [](Grad& g, int) {
    const Val shape = Join({-1, Dims(g.x(), 1)});
    return LikeInput(g.Op("TensorListConcatV2", {g.dy(), shape, g.x(2)}), g.x());
  });
  rules.Refuse("TensorListConcatLists TensorListPushBackBatch", "It works on batches of lists.");

  rules.Add("OptionalFromValue", kShapes, OptionalFromValue);
  rules.Add("OptionalGetValue", kShapes,
            [](Grad& g, int) { return Op("OptionalFromValue", g.dys()); });

  rules.None("StackPush StackPushV2 StackPopV2 TensorArrayGradV3 TensorArrayGradWithShape");
  rules.Refuse(
      "TensorArrayConcatV2 TensorArrayConcatV3 TensorArrayGatherV2 TensorArrayGatherV3 "
      "TensorArrayReadV2 TensorArrayReadV3 TensorArrayScatterV2 TensorArrayScatterV3 "
      "TensorArraySplitV2 TensorArraySplitV3 TensorArrayWriteV2 TensorArrayWriteV3",
      "It belongs to V1 loops; tf.TensorArray can be differentiated.");
}

}  // namespace tfcore
