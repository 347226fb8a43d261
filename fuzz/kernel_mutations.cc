// Changes to the shapes, values, attributes and ops of a series of calls.
#include <cmath>
#include <cstring>
#include <limits>

#include "core/convert.h"
#include "core/op_registry.h"
#include "kernels.h"

namespace tfcore::fuzz {
namespace {

using Kind = AttrValue::Kind;

double Real(Random& random) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr double kEdges[] = {NAN, kInfinity, -kInfinity, 1e-40, 0.5, -0.5, 3e38, -3e38, 1e300};
  return random.OneIn(2) ? random.Pick(kEdges) : static_cast<double>(random.Integer());
}

DType AnyType(Random& random) { return static_cast<DType>(1 + random.Below(kNumDTypes - 1)); }

// A huge dimension comes with an empty one, or else no tensor could have the shape.
Shape Changed(Shape shape, Random& random) {
  const int rank = shape.rank();
  if (rank <= 0 || random.OneIn(6)) {
    return rank < 0 ? Shape()
                    : shape.Insert(static_cast<int>(random.Below(rank + 1)), random.Below(3));
  }
  const int axis = static_cast<int>(random.Below(rank));
  if (random.OneIn(6)) return shape.Erase(axis);
  const bool is_huge = rank > 1 && random.OneIn(4);
  if (is_huge) shape[random.Below(rank)] = 0;
  shape[axis] = is_huge ? random.Integer() & INT64_MAX : random.Below(random.OneIn(8) ? 70 : 5);
  return shape;
}

// Repeats or drops elements.
Tensor Resized(const Tensor& value, Shape shape) {
  TFC_REQUIRE(shape.num_elements() < 4096, "too large for an input");
  Tensor result = Tensor::Zeros(value.dtype(), std::move(shape));
  for (int64_t i = 0; value.size() > 0 && i < result.size(); ++i) {
    if (value.dtype() == DType::kString) {
      result.data<TString>()[i] = value.data<TString>()[i % value.size()].view();
    } else {
      const size_t size = SizeOf(value.dtype());
      std::memcpy(result.data<char>() + i * size, value.data<char>() + i % value.size() * size,
                  size);
    }
  }
  return result;
}

Tensor Changed(Tensor value, Random& random) {
  TFC_REQUIRE(!kObjectTypes.Has(value.dtype()), "no constant holds objects");
  if (value.size() == 0 || random.OneIn(3)) return Resized(value, Changed(value.shape(), random));
  const int64_t index = random.Below(value.size());
  if (value.dtype() == DType::kString) {
    TString& text = value.data<TString>()[index];
    text = random.OneIn(2) ? MutateMessage(text.view(), random) : MutateBytes(text.view());
    return value;
  }
  const bool is_integer = kIntegerTypes.Has(value.dtype());
  const Tensor item = Convert(
      is_integer ? Tensor::Scalar(random.Integer()) : Tensor::Scalar(Real(random)), value.dtype());
  if (random.OneIn(8)) return Resized(item, value.shape());
  std::memcpy(value.data<char>() + index * item.byte_size(), item.data(), item.byte_size());
  return value;
}

AttrValue Fresh(const AttrDef& attr, Random& random) {
  if (!attr.allowed.empty()) return random.Pick(attr.allowed);
  switch (attr.kind) {
    case Kind::kInt:
      return random.Integer();
    case Kind::kFloat:
      return Convert(Tensor::Scalar(Real(random)), DType::kFloat32).scalar<float>();
    case Kind::kBool:
      return random.OneIn(2);
    case Kind::kType:
      return AnyType(random);
    case Kind::kShape:
      return random.OneIn(2) ? Shape::Unknown() : Shape::OfRank(random.Below(3));
    default:
      return "";
  }
}

AttrValue Changed(const AttrValue& value, const AttrDef& attr, Random& random) {
  if (value.kind() == Kind::kList) {
    std::vector<AttrValue> items = value.as_list();
    if (items.empty() || random.OneIn(8)) {
      items.push_back(Fresh(attr, random));
    } else if (random.OneIn(8)) {
      items.pop_back();
    } else {
      AttrValue& item = random.Pick(items);
      item = Changed(item, attr, random);
    }
    return AttrValue::List(std::move(items));
  }
  if (value.kind() == Kind::kTensor) return Changed(value.as_tensor().Clone(), random);
  if (value.kind() == Kind::kShape && !random.OneIn(4)) return Changed(value.as_shape(), random);
  if (value.kind() == Kind::kString && attr.allowed.empty()) return MutateBytes(value.as_string());
  return Fresh(attr, random);
}

void ChangeAttr(NodeDef& node, Random& random) {
  const OpDef& op = OpRegistry::Global().Get(node.op);
  if (op.attrs.empty()) return;
  const AttrDef& attr = node.op == "Const" ? *op.FindAttr("value") : random.Pick(op.attrs);
  const AttrValue* value = node.attrs.Find(attr.name);
  node.attrs.Set(attr.name, Changed(value ? *value : attr.default_value, attr, random));
}

// Reaches ops that no seed has, and gives handles to ops that expect other ones.
void AppendAnyOp(std::vector<NodeDef>& nodes, Random& random) {
  static const std::vector<std::string> kNames = OpRegistry::Global().Names();
  const OpDef& op = OpRegistry::Global().Get(random.Pick(kNames));
  NodeDef node = nodes.back();
  node.name = StrCat("n", nodes.size());
  node.op = op.name;
  node.inputs.resize(op.inputs.size());
  for (std::string& input : node.inputs) {
    if (input.empty() || random.OneIn(3)) input = random.Pick(nodes).name;
  }
  AttrMap attrs;
  for (const AttrDef& attr : op.attrs) {
    if (const AttrValue* known = node.attrs.Find(attr.name)) {
      attrs.Set(attr.name, *known);
    } else if (attr.default_value.kind() == Kind::kNone) {
      const AttrValue item = Fresh(attr, random);
      attrs.Set(attr.name, attr.is_list ? AttrValue::List({item}) : item);
    }
  }
  node.attrs = std::move(attrs);
  nodes.push_back(std::move(node));
}

// Shapes that must agree have to change together.
void ReplaceDimension(std::vector<NodeDef>& nodes, Random& random) {
  const int64_t old = 1 + random.Below(5);
  const int64_t size = random.OneIn(2) ? 0 : random.Below(20);
  const int64_t huge = random.OneIn(2) && size == 0 ? 1 + random.Below(5) : -1;
  const int64_t huge_size = random.Integer() & INT64_MAX;
  for (NodeDef& node : nodes) {
    if (node.op != "Const") continue;
    const Tensor value = node.attrs.GetTensor("value");
    if (kObjectTypes.Has(value.dtype())) continue;
    Shape shape = value.shape();
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (shape[axis] == old) shape[axis] = size;
    }
    for (int axis = 0; axis < shape.rank() && shape.num_elements() == 0; ++axis) {
      if (shape[axis] == huge) shape[axis] = huge_size;
    }
    node.attrs.Set("value", Resized(value, shape));
  }
}

}  // namespace

std::string MutateCalls(std::string_view graph_def, Random& random) {
  GraphDef graph = DecodeGraphDef(graph_def);
  std::vector<NodeDef>& nodes = graph.nodes;
  TFC_REQUIRE(!nodes.empty(), "there is nothing to change");
  graph.producer = static_cast<int>(random.Below(100));
  NodeDef& node = random.Pick(nodes);
  const int64_t choice = random.Below(20);
  if (choice == 0) {
    AppendAnyOp(nodes, random);
  } else if (choice == 1 && !node.inputs.empty()) {
    random.Pick(node.inputs) = random.Pick(nodes).name;
  } else if (choice < 4) {
    ReplaceDimension(nodes, random);
  } else {
    ChangeAttr(node, random);
  }
  return EncodeGraphDef(graph);
}

}  // namespace tfcore::fuzz
