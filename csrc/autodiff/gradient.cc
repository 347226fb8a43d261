#include "autodiff/gradient.h"

#include <unordered_map>

namespace tfcore {
namespace {

bool MayBeDifferentiable(const OpDef& op, const std::vector<ArgDef>& args) {
  for (const ArgDef& arg : args) {
    if (kDifferentiableTypes.Has(arg.type)) return true;
    const AttrDef* attr = op.FindAttr(arg.type_attr.empty() ? arg.type_list_attr : arg.type_attr);
    if (!attr) continue;
    if (attr->allowed.empty()) return true;
    for (const AttrValue& type : attr->allowed) {
      if (kDifferentiableTypes.Has(type.as_type())) return true;
    }
  }
  return false;
}

// The axes of `full` to sum over to get `part`. False if the shapes do not tell.
bool FindBroadcastAxes(const Shape& full, const Shape& part, std::vector<int64_t>& axes) {
  if (!full.has_rank() || !part.has_rank()) return false;
  const int added = full.rank() - part.rank();
  for (int axis = 0; axis < full.rank(); ++axis) {
    const int64_t dim = axis < added ? 1 : part[axis - added];
    if (dim == kUnknownDim) return false;
    if (axis < added || (dim == 1 && full[axis] != 1)) axes.push_back(axis);
  }
  return true;
}

}  // namespace

Val InputGradient::Dense() const {
  if (!indices) return values;
  return Reshape(AddRows(values, indices, At(dense_shape, 0)), dense_shape);
}

Grad::Grad(const NodeSpec& node, Vals inputs, Val first_output, Vals output_gradients,
           std::vector<bool> wanted)
    : node_(node),
      inputs_(std::move(inputs)),
      first_output_(first_output),
      output_gradients_(std::move(output_gradients)),
      wanted_(std::move(wanted)),
      results_(inputs_.size()) {}

Grad::~Grad() = default;

bool Grad::Is(std::string_view op) const { return node_.op->name == op; }

bool Grad::flag(const char* attr) const { return attrs().Has(attr) && attrs().GetBool(attr); }

int Grad::number(const char* attr) const {
  return attrs().Has(attr) ? static_cast<int>(attrs().GetInt(attr)) : 0;
}

bool Grad::Has(const char* attr, const char* text) const {
  return attrs().Has(attr) && attrs().GetString(attr) == text;
}

Val Grad::x(int input) const { return inputs_[input < 0 ? input + num_inputs() : input]; }

Val Grad::dy(int output) {
  Val& gradient = output_gradients_[output];
  if (!gradient) gradient = ZerosLike(y(output));
  return gradient;
}

Vals Grad::dys() {
  for (int i = 0; i < num_outputs(); ++i) dy(i);
  return output_gradients_;
}

Val Grad::Op(const char* op, std::initializer_list<Val> inputs, NamedAttrs attrs) const {
  return tfcore::Op(op, std::span(inputs), attrs, &node_.attrs);
}

Val Grad::Again(std::initializer_list<Val> inputs, NamedAttrs attrs) const {
  return Op(node_.op->name.c_str(), inputs, attrs);
}

void Grad::set(int input, Val gradient) { results_[input] = {gradient}; }

void Grad::set_rows(int input, Val values, Val indices, Val dense_shape) {
  results_[input] = {values, indices, dense_shape};
}

void GradientRule::Run(Grad& g) const {
  if (kind == Kind::kNone) return;
  if (kind != Kind::kRule) {
    Fail(Code::kNotFound, "No gradient defined for op: ", g.node().op->name, ". ", reason);
  }
  if (whole) return whole(g);
  if (formula) return g.Through(formula);
  if (derivative) return g.set(0, g.dy() * Conj(derivative(g.x(), g.y())));
  for (int i = 0; i < g.num_inputs(); ++i) {
    if (!g.wants(i)) continue;
    const Val gradient = per_input(g, i);
    if (gradient) g.set(i, broadcasts ? SumTo(gradient, g.x(i)) : gradient);
  }
}

struct GradientRegistry::State {
  // An op's name, or a family's, which starts in lower case.
  std::unordered_map<std::string_view, GradientRule> rules;
};

const GradientRule* GradientRegistry::Find(const OpDef& op) {
  static const State* const state = [] {
    GradientRegistry registry;
    registry.state_ = new State;
    RegisterBuiltinGradients(registry);
    return registry.state_;
  }();
  static constexpr GradientRule kNothingToDo{.kind = GradientRule::Kind::kNone};

  auto found = state->rules.find(op.name);
  if (found == state->rules.end()) found = state->rules.find(op.family);
  if (found != state->rules.end()) return &found->second;
  if (op.inputs.empty() && op.outputs.empty() && op.family.empty()) return nullptr;  // unknown
  const bool is_float_op =
      MayBeDifferentiable(op, op.inputs) && MayBeDifferentiable(op, op.outputs);
  return is_float_op ? nullptr : &kNothingToDo;
}

const GradientRule& GradientRegistry::Get(const OpDef& op) {
  const GradientRule* rule = Find(op);
  if (rule) return *rule;
  Fail(Code::kNotFound, "No gradient defined for op: ", op.name,
       op.family.empty() ? "." : ". A build for one model has no gradients.");
}

void GradientRegistry::Register(const char* ops, const GradientRule& rule) {
  for (std::string_view rest = ops; !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find(' '));
    if (!state_->rules.emplace(name, rule).second) {
      Fail(Code::kInternal, "op ", name, " has two gradients");
    }
    rest.remove_prefix(std::min(rest.size(), name.size() + 1));
  }
}

void GradientRegistry::Add(const char* ops, Reads reads, void (*rule)(Grad&)) {
  Register(ops, {.reads = reads, .whole = rule});
}

void GradientRegistry::Add(const char* ops, Reads reads, Val (*rule)(Grad&, int)) {
  Register(ops, {.reads = reads, .per_input = rule});
}

void GradientRegistry::Broadcasting(const char* ops, Reads reads, Val (*rule)(Grad&, int)) {
  Register(ops, {.reads = reads, .broadcasts = true, .per_input = rule});
}

void GradientRegistry::Pointwise(const char* ops, Reads reads, Val (*derivative)(Val, Val)) {
  Register(ops, {.reads = reads, .derivative = derivative});
}

void GradientRegistry::Formula(const char* ops, Vals (*formula)(Grad&)) {
  Register(ops, {.reads = kInputs, .formula = formula});
}

void GradientRegistry::Moves(const char* ops) { Add(ops, kShapes, TraceMoves); }

void GradientRegistry::None(const char* ops) { Register(ops, {.kind = GradientRule::Kind::kNone}); }

void GradientRegistry::NoneInFamily(const char* family) { None(family); }

void GradientRegistry::Refuse(const char* ops, const char* reason) {
  Register(ops, {.kind = GradientRule::Kind::kRefused, .reason = reason});
}

void GradientRegistry::InFrontEnd(const char* ops) {
  Register(ops, {.kind = GradientRule::Kind::kFrontEnd,
                 .reads = kAll,
                 .reason = "It can be differentiated from Python."});
}

Val LikeInput(Val gradient, Val x) {
  const Shape shape = x.shape();
  if (shape.is_fully_known() && shape == gradient.shape()) return gradient;
  return Reshape(gradient, ShapeOf(x));
}

Val SumTo(Val gradient, Val x) {
  std::vector<int64_t> axes;
  if (FindBroadcastAxes(gradient.shape(), x.shape(), axes)) {
    return axes.empty() ? gradient : LikeInput(Sum(gradient, Ints(axes)), x);
  }
  const Val shape = ShapeOf(x);
  const Val broadcast_axes = Op("BroadcastGradientArgs", {shape, ShapeOf(gradient)});
  return Reshape(Sum(gradient, broadcast_axes), shape);
}

Val AddRows(Val values, Val indices, Val count) {
  return Op("UnsortedSegmentSum", {values, indices, count});
}

Val ProductsOfOthers(Val x) {
  return Op("Cumprod", {x, Int(-1)}, {{"exclusive", true}}) *
         Op("Cumprod", {x, Int(-1)}, {{"exclusive", true}, {"reverse", true}});
}

Val AddAll(const Vals& terms) {
  if (terms.empty()) return {};
  return terms.size() == 1 ? terms[0] : Op("AddN", terms);
}

void GatherGradient(Grad& g, Val axis) {
  const Val shape = ShapeOf(g.x()), indices = g.x(1);
  const Tensor known_axis = Builder::Current().ValueOf(axis);
  if (g.number("batch_dims") == 0 && known_axis.valid() && known_axis.ToHost().ToInt() == 0) {
    const Val count = Join({SizeOf(indices)});
    const Val rows = Reshape(g.dy(), Join({count, Part(shape, 1)}));
    return g.set_rows(0, rows, Reshape(indices, count), shape);
  }
  // Seen as rows that are numbered by the axes up to `axis`, it is a plain gather.
  const Val last = Cast(axis, DType::kInt32) % SizeOf(shape);
  const Val leading = Op("Slice", {shape, Ints({0}), Join({last + 1})});
  const Val count = Op("Prod", {leading, Int(0)});
  const Val rows = g.Op("GatherV2", {Reshape(Iota(count), leading), indices, last});
  g.set(0, Reshape(AddRows(g.dy(), rows, count), shape));
}

void GatherNdGradient(Grad& g) {
  const Shape given = g.x(1).shape();
  if (given.rank() == 2 && given[1] == 1 && !g.Has("bad_indices_policy", "IGNORE")) {
    return g.set_rows(0, g.dy(), Reshape(g.x(1), Ints({-1})), ShapeOf(g.x()));
  }
  // ScatterNd does not take a single index.
  const Val indices = Expand(Cast(g.x(1), DType::kInt64), 0);
  g.set(0, g.Op("ScatterNd", {indices, Expand(g.dy(), 0), Cast(ShapeOf(g.x()), DType::kInt64)}));
}

void TraceMoves(Grad& g) {
  // Elements are numbered from 1 across all inputs, in a dtype that every such kernel takes.
  constexpr DType kPosition = DType::kFloat64;
  Vals inputs;
  Vals starts(g.num_inputs());
  Val count = Int(0);
  for (int i = 0; i < g.num_inputs(); ++i) {
    inputs.push_back(g.x(i));
    if (!kInexactTypes.Has(g.x(i).dtype())) continue;
    starts[i] = count;
    inputs[i] = LikeInput(Cast(Iota(SizeOf(g.x(i))) + (count + 1), kPosition), g.x(i));
    count = count + SizeOf(g.x(i));
  }
  const Val moved = Op(g.node().op->name, inputs, {}, &g.attrs());
  Vals terms;
  for (int i = 0; i < g.num_outputs(); ++i) {
    if (g.has_dy(i)) terms.push_back(AddRows(g.dy(i), Cast(moved[i], DType::kInt32) - 1, count));
  }
  const Val total = AddAll(terms);
  for (int i = 0; i < g.num_inputs(); ++i) {
    if (!g.wants(i) || !starts[i]) continue;
    const Val part = Op("Slice", {total, Join({starts[i]}), Join({SizeOf(g.x(i))})});
    g.set(i, LikeInput(part, g.x(i)));
  }
}

}  // namespace tfcore
