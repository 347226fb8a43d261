#include "fusion/dataflow.h"

#include <algorithm>

#include "core/evaluate.h"
#include "core/shape_context.h"
#include "ops/activation/bias_rules.h"
#include "ops/common/strided_slice.h"

namespace tfcore::fusion {
namespace {

using Kind = Task::Kind;
using Loops = simd::ElementwiseLoops;

constexpr int64_t kFewestFoldedColumns = 16, kMostFoldedColumns = 4096;

// Where the elements of a value are found, with a stride for each of its axes.
struct View {
  int root = 0;
  int64_t offset = 0;
  Shape strides;
};

Shape DenseStrides(const Shape& shape) {
  Shape strides = shape;
  int64_t stride = 1;
  for (int axis = shape.rank(); axis-- > 0; stride *= shape[axis]) strides[axis] = stride;
  return strides;
}

class MemberShapes final : public ShapeContext {
 public:
  MemberShapes(const Member& member, const Dataflow& flow)
      : ShapeContext(member.node), member_(member), flow_(flow) {}

  const Shape& input(int index) const override { return At(index).shape; }
  const Tensor* value(int index) const override {
    return At(index).known.valid() ? &At(index).known : nullptr;
  }

 private:
  const Dataflow::Value& At(int index) const { return flow_.values[member_.inputs[index]]; }

  const Member& member_;
  const Dataflow& flow_;
};

class Analysis {
 public:
  Analysis(const Members& members, ResourceManager& resources)
      : members_(members), resources_(resources) {}

  // Throws if a member's shapes are wrong, or cannot be told without running it.
  Dataflow Run(Tensor* const* inputs) {
    flow_.values.resize(members_.num_values);
    facts_.resize(members_.num_values);
    int next = 0;
    for (const bool is_steering : members_.is_steering) {
      const Tensor& input = *inputs[next];
      Define(next, input.dtype(), input.shape());
      if (is_steering && input.size() <= kLargestSteeringValue) {
        flow_.values[next].known = input.Clone();
      }
      ++next;
    }
    for (const Tensor& constant : members_.constants) DefineKnown(next++, constant);
    for (const Member& member : members_.list) Add(member);
    return std::move(flow_);
  }

 private:
  struct Fact {
    View view;
    int64_t row = 0;  // if it has one element for each row of a loop, their length
    bool is_mapped = false;
  };

  const Shape& ShapeOf(int value) const { return flow_.values[value].shape; }
  const Shape& InputShape(int index) const { return ShapeOf(member_->inputs[index]); }
  const Tensor& Known(int index) const { return flow_.values[member_->inputs[index]].known; }
  const Shape& OutputShape() const { return ShapeOf(member_->first_output); }
  int num_outputs() const { return static_cast<int>(member_->node.output_types.size()); }

  void Define(int value, DType dtype, Shape shape) {
    TFC_REQUIRE(shape.is_fully_known(), "a shape depends on data");
    facts_[value] = {{value, 0, DenseStrides(shape)}};
    flow_.values[value] = {dtype, std::move(shape)};
  }

  void DefineKnown(int value, const Tensor& tensor) {
    Define(value, tensor.dtype(), tensor.shape());
    flow_.values[value].known = tensor;
  }

  int NewValue() {
    flow_.values.emplace_back();
    facts_.emplace_back();
    return static_cast<int>(facts_.size()) - 1;
  }

  int NewScalar(float number) {
    const int value = NewValue();
    DefineKnown(value, Tensor::Scalar(number));
    return value;
  }

  void Add(const Member& member) {
    member_ = &member;
    MemberShapes context(member, flow_);
    member.node.op->shape_function(context);
    if (member.op.role == Role::kShapeOf && Measure()) return;
    if (member.op.role == Role::kShapeArithmetic && Evaluate(context.outputs())) return;
    bool is_empty = false;
    for (int i = 0; i < num_outputs(); ++i) {
      Define(member.first_output + i, member.node.output_types[i], context.outputs()[i]);
      is_empty |= context.outputs()[i].num_elements() == 0;
    }
    if (is_empty || !Translate()) AddTask({Kind::kKernel});
  }

  bool AddTask(Task task, int output = -1) {
    task.member = member_;
    task.output = output < 0 ? member_->first_output : output;
    if (task.gives_one_per_row()) facts_[task.output].row = task.row;
    facts_[task.output].is_mapped = task.kind == Kind::kMap;
    flow_.tasks.push_back(std::move(task));
    return true;
  }

  bool Measure() {
    const std::string& op = member_->node.op->name;
    for (int i = 0; i < num_outputs(); ++i) {
      const Shape& shape = InputShape(i);
      const DType dtype = member_->node.output_types[i];
      const int64_t count[] = {op == "Size" ? shape.num_elements() : shape.rank()};
      DefineKnown(member_->first_output + i, op.starts_with("Shape")
                                                 ? Tensor::FromInts(dtype, shape.dims())
                                                 : Tensor::FromInts(dtype, count, {}));
    }
    return true;
  }

  bool Evaluate(const std::vector<Shape>& shapes) {
    const auto is_large = [](const Shape& x) { return x.num_elements() > kLargestSteeringValue; };
    if (std::any_of(shapes.begin(), shapes.end(), is_large)) return false;
    std::vector<Tensor> inputs;
    for (int i = 0; i < std::ssize(member_->inputs); ++i) {
      if (!Known(i).valid()) return false;
      inputs.push_back(Known(i));
    }
    int value = member_->first_output;
    for (const Tensor& output : RunKernelOnce(member_->node, inputs, resources_)) {
      DefineKnown(value++, output);
    }
    return true;
  }

  bool Translate() {
    const std::vector<int>& inputs = member_->inputs;
    const AttrMap& attrs = member_->node.attrs;
    switch (member_->op.role) {
      case Role::kMap:
        return !PicksWholeRows() && (AddSmallPower() || AddMap(inputs));
      case Role::kMapWithAlpha: {
        std::vector<int> operands = inputs;
        operands.push_back(NewScalar(attrs.GetFloat("alpha")));
        return AddMap(operands);
      }
      case Role::kBiasAdd:
        return BiasAxis(attrs) == -1 && AddMap(inputs);
      case Role::kAddN:
        return AddSum();
      case Role::kBoolToFloat:
        return AddMap({inputs[0], NewScalar(1), NewScalar(0)});
      case Role::kSum:
      case Role::kMean:
      case Role::kMax:
      case Role::kMin:
        return Known(1).valid() && AddFold(KeptShape(Known(1).ToInts()));
      case Role::kBiasAddGrad:
        return BiasAxis(attrs) == -1 && AddFold(ChannelsOnly());
      case Role::kSoftmax:
      case Role::kLogSoftmax:
        return AddNormalize();
      case Role::kReshape:
        return AddReshape();
      case Role::kBroadcast:
        return AddBroadcast(inputs[0]);
      case Role::kFill:
        return AddBroadcast(inputs[1]);
      case Role::kZeros:
      case Role::kOnes:
        return AddBroadcast(NewScalar(member_->op.role == Role::kOnes ? 1 : 0));
      case Role::kSplit:
        return AddSplit(inputs[1], Known(0));
      case Role::kSplitV:
        return AddSplit(inputs[0], Known(2));
      case Role::kSlice:
        return Known(1).valid() && AddWindow(Window::Box(Known(1).ToShape(), OutputShape()));
      case Role::kStridedSlice:
        return Known(1).valid() && Known(2).valid() && Known(3).valid() &&
               AddWindow(ResolveStridedSlice(InputShape(0), SliceMasks(attrs), Known(1), Known(2),
                                             Known(3)));
      default:
        return false;
    }
  }

  // The first Select lines its condition up with the leading axis, and not the last.
  bool PicksWholeRows() const {
    return member_->node.op->name == "Select" && InputShape(0).rank() > 0 &&
           InputShape(0) != OutputShape();
  }

  bool Broadcasts(int value, const Shape& to) const {
    const Shape& own = ShapeOf(value);
    if (own.rank() > to.rank()) return false;
    for (int back = 1; back <= own.rank(); ++back) {
      if (own.dim(-back) != 1 && own.dim(-back) != to.dim(-back)) return false;
    }
    return true;
  }

  View Broadcasted(int value, const Shape& to) const {
    const Shape& own = ShapeOf(value);
    const View& view = facts_[value].view;
    Shape strides = Shape::OfRank(to.rank(), 0);
    for (int back = 1; back <= own.rank(); ++back) {
      if (own.dim(-back) != 1) strides[to.rank() - back] = view.strides[own.rank() - back];
    }
    return {view.root, view.offset, std::move(strides)};
  }

  Access AccessTo(int value, const Shape& over) const {
    const View view = Broadcasted(value, over);
    Access access{view.root, view.offset};
    std::vector<fusion::Run>& runs = access.runs;
    for (int axis = over.rank(); axis-- > 0;) {
      if (over[axis] == 1) continue;
      if (!runs.empty() && runs.back().extent * runs.back().stride == view.strides[axis]) {
        runs.back().extent *= over[axis];
      } else {
        runs.push_back({over[axis], view.strides[axis]});
      }
    }
    return access;
  }
  Access AccessTo(int value) const { return AccessTo(value, ShapeOf(value)); }

  bool AddMap(const std::vector<int>& operands) {
    return AddMap(member_->op.loop, operands, member_->first_output);
  }

  bool AddMap(simd::Loop Loops::* loop, const std::vector<int>& operands, int output) {
    const Shape& shape = OutputShape();
    const int64_t size = shape.num_elements();
    Task task{.kind = Kind::kMap, .loop = loop, .size = size};
    for (const int operand : operands) {
      if (!Broadcasts(operand, shape)) return false;
      const Access& access = task.operands.emplace_back(AccessTo(operand, shape));
      const int64_t row = facts_[access.value].row;
      if (row == 0 || !access.is_dense() || ShapeOf(access.value).num_elements() != size) continue;
      task.is_per_row = true;
      task.row = row;
      task.size = size * row;
    }
    return AddTask(std::move(task), output);
  }

  int NewPartialResult() {
    const int value = NewValue();
    Define(value, DType::kFloat32, Shape(OutputShape()));
    return value;
  }

  // As Pow's own loop multiplies out a square or a cube, but in steps that can join a chain.
  bool AddSmallPower() {
    if (member_->op.loop != &Loops::pow || !Known(1).valid() || Known(1).size() != 1) return false;
    const float exponent = *Known(1).data<float>();
    const int x = member_->inputs[0], power = member_->first_output;
    if (exponent != 3) return exponent == 2 && AddMap(&Loops::square, {x}, power);
    const int square = NewPartialResult();
    return AddMap(&Loops::square, {x}, square) && AddMap(&Loops::mul, {square, x}, power);
  }

  bool AddSum() {
    const std::vector<int>& terms = member_->inputs;
    if (terms.size() == 1) return AddReshape();
    int sum = terms[0];
    for (size_t i = 1; i < terms.size(); ++i) {
      const int next = i + 1 == terms.size() ? member_->first_output : NewPartialResult();
      if (!AddMap(&Loops::add, {std::exchange(sum, next), terms[i]}, next)) return false;
    }
    return true;
  }

  Shape KeptShape(const std::vector<int64_t>& axes) const {
    Shape kept = InputShape(0);
    for (const int64_t axis : axes) kept[NormalizeAxis(axis, kept.rank())] = 1;
    return kept;
  }

  Shape ChannelsOnly() const {
    return Shape::OfRank(InputShape(0).rank() - 1, 1).Append(InputShape(0).dim(-1));
  }

  // `kept` is the input's shape, with 1 for each axis to reduce.
  bool AddFold(const Shape& kept) {
    const Shape& shape = InputShape(0);
    const int64_t size = shape.num_elements(), results = kept.num_elements();
    if (size == 0) return false;
    if (size == results) return AddReshape();
    bool are_last = true, are_first = true, saw_kept = false, saw_reduced = false;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (shape[axis] == 1) continue;
      const bool is_reduced = kept[axis] == 1;
      are_last &= is_reduced || !saw_reduced;
      are_first &= !is_reduced || !saw_kept;
      (is_reduced ? saw_reduced : saw_kept) = true;
    }
    const Access access = AccessTo(member_->inputs[0]);
    if (are_last && size / results <= kLongestRow) {
      return AddTask(
          {.kind = Kind::kFoldRows, .operands = {access}, .size = size, .row = size / results});
    }
    // A tail only pays where it spares storing what it reduces.
    if (size <= kLongestRow || !facts_[access.value].is_mapped) return false;
    if (results == 1) return AddTask({.kind = Kind::kFoldAll, .operands = {access}, .size = size});
    const bool adds = member_->op.role != Role::kMax && member_->op.role != Role::kMin;
    return are_first && adds && results >= kFewestFoldedColumns && results <= kMostFoldedColumns &&
           AddTask(
               {.kind = Kind::kFoldColumns, .operands = {access}, .size = size, .row = results});
  }

  bool AddNormalize() {
    const Shape& shape = OutputShape();
    if (shape.rank() == 0 || shape.dim(-1) == 1 || shape.dim(-1) > kLongestRow) return false;
    return AddTask({.kind = Kind::kNormalizeRows,
                    .operands = {AccessTo(member_->inputs[0])},
                    .size = shape.num_elements(),
                    .row = shape.dim(-1)});
  }

  bool AddReshape() {
    if (InputShape(0).num_elements() != OutputShape().num_elements()) return false;
    // Each run must break up into whole axes. If one does not, the input is copied out first.
    const Access access = AccessTo(member_->inputs[0]);
    const Shape& shape = OutputShape();
    View view{access.value, access.offset, Shape::OfRank(shape.rank(), 0)};
    auto next = access.runs.begin();
    fusion::Run rest;
    for (int axis = shape.rank(); axis-- > 0;) {
      if (shape[axis] == 1) continue;
      if (rest.extent == 1) rest = *next++;
      if (rest.extent % shape[axis] != 0) return AddTask({Kind::kReshape});
      view.strides[axis] = rest.stride;
      rest = {rest.extent / shape[axis], rest.stride * shape[axis]};
    }
    facts_[member_->first_output].view = std::move(view);
    return AddTask({Kind::kReshape});
  }

  bool AddBroadcast(int source) {
    if (!Broadcasts(source, OutputShape())) return false;
    facts_[member_->first_output].view = Broadcasted(source, OutputShape());
    return AddTask({Kind::kView});
  }

  bool AddSplit(int source, const Tensor& along) {
    if (!along.valid() || along.rank() != 0) return false;
    const int axis = NormalizeAxis(along.ToInt(), ShapeOf(source).rank());
    View view = facts_[source].view;
    for (int i = 0; i < num_outputs(); ++i) {
      facts_[member_->first_output + i].view = view;
      view.offset += ShapeOf(member_->first_output + i)[axis] * view.strides[axis];
    }
    return AddTask({Kind::kView});
  }

  bool AddWindow(const Window& window) {
    const View& whole = facts_[member_->inputs[0]].view;
    const Shape& shape = OutputShape();
    View view{whole.root, whole.offset, Shape::OfRank(shape.rank(), 0)};
    // Axes of extent 1 come and go, and the others keep their order.
    for (int axis = 0, own = 0; axis < window.extent.rank(); ++axis) {
      const int64_t last = window.begin[axis] + (window.extent[axis] - 1) * window.step[axis];
      if (last >= InputShape(0)[axis]) return false;
      view.offset += window.begin[axis] * whole.strides[axis];
      if (window.extent[axis] == 1) continue;
      while (shape[own] == 1) ++own;
      view.strides[own++] = window.step[axis] * whole.strides[axis];
    }
    facts_[member_->first_output].view = std::move(view);
    return AddTask({Kind::kView});
  }

  const Members& members_;
  ResourceManager& resources_;
  const Member* member_ = nullptr;  // the one being added
  Dataflow flow_;
  std::vector<Fact> facts_;  // by value
};

}  // namespace

Dataflow Analyze(const Members& members, Tensor* const* inputs, ResourceManager& resources) {
  try {
    return Analysis(members, resources).Run(inputs);
  } catch (const Error&) {
    return Unfused(members);
  }
}

Dataflow Unfused(const Members& members) {
  Dataflow flow;
  flow.values.resize(members.num_values);
  size_t next = members.input_types.size();
  for (const Tensor& constant : members.constants) flow.values[next++].known = constant;
  for (const Member& member : members.list) {
    flow.tasks.push_back({Kind::kKernel, &member, member.first_output});
  }
  return flow;
}

}  // namespace tfcore::fusion
