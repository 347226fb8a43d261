#include "passes/lower.h"

#include <algorithm>
#include <map>

#include "core/op_registry.h"
#include "graph/link.h"
#include "graph/schedule.h"

namespace tfcore {
namespace {

using Kind = Step::Kind;

// A few nested calls can inline to an astronomical size.
constexpr int64_t kMaxSteps = 20'000'000;

enum class Form : uint8_t { kStep, kConst, kIdentity, kNoOp, kCall };
struct Structure {
  Form form = Form::kStep;
  Kind kind = Kind::kKernel;
};

const Structure* FindStructure(std::string_view op) {
  static const auto* const kStructures = new std::map<std::string_view, Structure>{
      {"Const", {Form::kConst}},
      {"HostConst", {Form::kConst}},
      {"Identity", {Form::kIdentity}},
      {"IdentityN", {Form::kIdentity}},
      {"RefIdentity", {Form::kIdentity}},
      {"StopGradient", {Form::kIdentity}},
      {"PreventGradient", {Form::kIdentity}},
      {"Snapshot", {Form::kIdentity}},
      {"PlaceholderWithDefault", {Form::kIdentity}},
      {"LoopCond", {Form::kIdentity}},
      {"NoOp", {Form::kNoOp}},
      {"ControlTrigger", {Form::kNoOp}},
      {"PartitionedCall", {Form::kCall}},
      {"StatefulPartitionedCall", {Form::kCall}},
      {"If", {.kind = Kind::kBranch}},
      {"StatelessIf", {.kind = Kind::kBranch}},
      {"Case", {.kind = Kind::kBranch}},
      {"StatelessCase", {.kind = Kind::kBranch}},
      {"While", {.kind = Kind::kWhile}},
      {"StatelessWhile", {.kind = Kind::kWhile}},
      {"Switch", {.kind = Kind::kSwitch}},
      {"RefSwitch", {.kind = Kind::kSwitch}},
      {"Merge", {.kind = Kind::kMerge}},
      {"RefMerge", {.kind = Kind::kMerge}},
      {"Enter", {.kind = Kind::kEnter}},
      {"RefEnter", {.kind = Kind::kEnter}},
      {"Exit", {.kind = Kind::kExit}},
      {"RefExit", {.kind = Kind::kExit}},
      {"NextIteration", {.kind = Kind::kNextIteration}},
      {"RefNextIteration", {.kind = Kind::kNextIteration}},
  };
  const auto found = kStructures->find(op);
  return found == kStructures->end() ? nullptr : &found->second;
}

// Attributes that start with '_' are notes for tools, and would only make equal nodes look unequal.
NodeSpec WithoutAnnotations(const NodeSpec& node) {
  NodeSpec spec = node;
  for (const auto& [name, value] : node.attrs) {
    if (name.starts_with('_') && name != "_kernel" && !node.op->FindAttr(name))
      spec.attrs.Erase(name);
  }
  return spec;
}

// The Identity that TensorFlow puts after each reference variable aliases the variable's memory, so
// programs count on it to see later assignments. It therefore passes the reference on.
bool IsVariableSnapshot(const Node& node) {
  return node.Is("Identity") && node.name.ends_with("/read") && node.control_inputs.empty() &&
         node.inputs[0].node->op->name.starts_with("Variable");
}

std::vector<DType> TypesOf(const std::vector<Output>& outputs) {
  std::vector<DType> types;
  types.reserve(outputs.size());
  for (const Output& output : outputs) types.push_back(output.dtype());
  return types;
}

void RequireTypes(const std::string& function, const char* what, const std::vector<Output>& actual,
                  std::span<const DType> expected) {
  const std::vector<DType> types = TypesOf(actual);
  TFC_REQUIRE(std::equal(types.begin(), types.end(), expected.begin(), expected.end()),
              "function '", function, "' ", what, " (", StrJoin(types),
              "), but its caller expects (", StrJoin(expected), ")");
}

// What all of one call of Lower shares.
struct Shared {
  LoweringContext& context;
  int64_t steps = 0;
  int depth = 0;
  Jit jit = Jit::kDefault;  // of the function being lowered
};

// A function that is to be fused is so with all that it calls.
Jit JitWithin(Jit outer, const AttrMap& attrs) {
  const AttrValue* own = attrs.Find("_XlaMustCompile");
  if (outer == Jit::kOn || !own || own->kind() != AttrValue::Kind::kBool) return outer;
  return own->as_bool() ? Jit::kOn : Jit::kOff;
}

Region LowerToRegion(const Subgraph& subgraph, const std::vector<Tensor>& bound,
                     const DeviceSpec& scope, Shared& shared);

// Appends one subgraph to a region.
class Lowering {
 public:
  // `ambient` guards every step: they are what could make the call being inlined dead.
  Lowering(const Subgraph& subgraph, Region& region, Shared& shared, DeviceSpec scope,
           std::vector<Value> ambient = {})
      : subgraph_(subgraph),
        region_(region),
        shared_(shared),
        placer_(shared.context.placer()),
        scope_(std::move(scope)),
        ambient_(std::move(ambient)),
        lowered_(subgraph.graph->nodes().size()) {}

  std::vector<Value> Run(const std::vector<Value>& arguments) {
    TFC_REQUIRE(++shared_.depth <= kMaxCallDepth, "function calls nest more than ", kMaxCallDepth,
                " deep; recursive functions are not supported");
    const Jit outer_jit = shared_.jit;
    if (const FunctionDef* function = subgraph_.graph->library()->Find(subgraph_.function)) {
      shared_.jit = JitWithin(outer_jit, function->attrs);
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Output feed = subgraph_.feeds[i];
      TFC_REQUIRE(fed_.try_emplace({feed.node, feed.index}, arguments[i]).second, "'", feed,
                  "' is fed twice");
    }
    for (const ScheduleItem& item : Schedule(subgraph_)) {
      TFC_REQUIRE(++shared_.steps <= kMaxSteps, "the graph has more than ", kMaxSteps,
                  " nodes once its functions are inlined");
      if (item.kind == ScheduleItem::kNode) {
        LowerNode(*item.node);
      } else {
        Append({.kind = item.kind == ScheduleItem::kLoopBegin ? Kind::kLoopBegin : Kind::kLoopEnd,
                .num_outputs = 0,
                .is_pinned = true});
      }
    }
    for (const auto& [merge, position, source] : back_edges_) {
      merge->inputs[position] = lowered_[source->id].outputs[0].value;
    }
    for (const Node* target : subgraph_.targets) Pin(*target);
    std::vector<Value> results;
    results.reserve(subgraph_.fetches.size());
    for (const Output& fetch : subgraph_.fetches) {
      results.push_back(
          region_.InsertGuarded(region_.steps.end(), Read(fetch, ambient_), ambient_));
    }
    --shared_.depth;
    shared_.jit = outer_jit;
    return results;
  }

 private:
  struct Operand {
    Value value;
    bool is_ref = false;
  };
  struct Lowered {
    std::vector<Operand> outputs;
    std::vector<Value> liveness;  // the node is dead if one of these is
    Step* step = nullptr;
  };
  struct BackEdge {
    Step* merge;
    size_t position;
    const Node* source;
  };

  Step& Append(Step step) { return region_.Insert(region_.steps.end(), std::move(step)); }

  Operand OperandOf(Output output) const {
    const auto fed = fed_.find({output.node, output.index});
    return fed != fed_.end() ? Operand{fed->second}
                             : lowered_[output.node->id].outputs[output.index];
  }

  // The output as a plain value.
  Value Read(Output output, const std::vector<Value>& guards) {
    const Operand operand = OperandOf(output);
    if (!operand.is_ref) return operand.value;
    NodeSpec read(OpRegistry::Global().Get("_Dereference"), {{"T", output.dtype()}},
                  output.node->name);
    return {&Append({.node = std::move(read), .inputs = {operand.value}, .guards = guards})};
  }

  void Pin(const Node& node) {
    if (Step* step = lowered_[node.id].step) step->is_pinned = true;
  }

  void LowerNode(const Node& node) {
    if (!node.is_known_op) OpRegistry::Global().Get(node.op->name);
    const Structure* known = FindStructure(node.op->name);
    const Structure structure = node.is_function_call ? Structure{Form::kCall}
                                : known               ? *known
                                                      : Structure{};
    Step step{.kind = structure.kind, .num_outputs = static_cast<int>(node.output_types.size())};
    step.guards = ambient_;
    for (const Node* control : node.control_inputs) {
      Pin(*control);
      if (node.Is("ControlTrigger")) continue;
      for (const Value& guard : lowered_[control->id].liveness) step.AddGuard(guard);
    }
    const bool is_snapshot = IsVariableSnapshot(node) && OperandOf(node.inputs[0]).is_ref;
    std::vector<size_t> back_positions;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Output input = node.inputs[i];
      const bool wants_ref = is_snapshot || (HasRefInput(*node.op) && node.InputArg(i).is_ref);
      if (step.kind == Kind::kMerge && IsBackEdge(input)) {
        TFC_REQUIRE(input.is_ref() == wants_ref, "node '", node.name,
                    "' mixes references and values");
        back_positions.push_back(i);
        step.inputs.emplace_back();
      } else if (wants_ref) {
        TFC_REQUIRE(OperandOf(input).is_ref, "node '", node.name, "' (", node.op->name,
                    ") needs a reference, but '", input, "' is a plain value");
        step.inputs.push_back(OperandOf(input).value);
      } else {
        step.inputs.push_back(Read(input, step.guards));
      }
    }

    Lowered& lowered = lowered_[node.id];
    Step liveness{.guards = step.guards};
    for (const Value& input : step.inputs) {
      if (input.step) liveness.AddGuard(input);
    }
    lowered.liveness = std::move(liveness.guards);
    const std::vector<Value> outputs = Emit(node, structure.form, std::move(step), lowered);
    for (int i = 0; i < std::ssize(outputs); ++i) {
      lowered.outputs.push_back(
          {outputs[i], is_snapshot || Output{const_cast<Node*>(&node), i}.is_ref()});
    }
    for (size_t position : back_positions) {
      back_edges_.push_back({lowered.step, position, node.inputs[position].node});
    }
    if (structure.kind != Kind::kSwitch && !outputs.empty()) {
      lowered.liveness.assign(outputs[0].may_be_dead() ? 1 : 0, outputs[0]);
    }
  }

  static bool HasRefInput(const OpDef& op) {
    return std::any_of(op.inputs.begin(), op.inputs.end(), [](auto& arg) { return arg.is_ref; });
  }

  bool IsBackEdge(Output input) const {
    return !fed_.contains({input.node, input.index}) && lowered_[input.node->id].outputs.empty();
  }

  DeviceSpec RequestOf(const Node& node) const {
    return placer_.has_choices() ? DeviceSpec::Parse(node.device).Within(scope_) : DeviceSpec();
  }

  Placement Place(const Node& node) const {
    if (!placer_.has_choices()) return {};
    try {
      const Placement placement = placer_.Place(node, RequestOf(node), !node.device.empty());
      placer_.Log(node, placement.device);
      return placement;
    } catch (...) {
      RethrowAtNode(node.name, node.op->name);
    }
  }

  // An Identity that asks for a device moves its input there. Shapes are left where they are.
  bool MayCopy(const Node& node, const Step& step) const {
    if (placer_.devices().empty() || !node.Is("Identity") || IsVariableSnapshot(node)) return false;
    if (!kPlainTypes.Has(node.output_types[0]) || node.output_types[0] == DType::kInt32)
      return false;
    const Placement wanted = placer_.Place(node, RequestOf(node), false);
    const Step& source = *step.inputs[0].step;
    const bool is_there =
        source.kind == Kind::kKernel && source.IsPure() &&
        source.placement.device == wanted.device &&
        (source.placement.is_requested || PortabilityOf(*source.node.op) == Portability::kNone);
    return wanted.is_requested && !is_there;
  }

  std::vector<Value> Emit(const Node& node, Form form, Step step, Lowered& lowered) {
    if (step.kind == Kind::kEnter && node.attrs.GetBool("is_constant")) form = Form::kIdentity;
    if (form == Form::kIdentity && MayCopy(node, step)) form = Form::kStep;
    std::vector<Value> outputs;
    switch (form) {
      case Form::kNoOp:
        return {};
      case Form::kConst:
        return {region_.InsertGuarded(region_.steps.end(), Constant(node), step.guards)};
      case Form::kIdentity:
        for (const Value& input : step.inputs) {
          // Each output of an IdentityN is dead if any input is.
          const std::vector<Value>& guards =
              step.inputs.size() > 1 ? lowered.liveness : step.guards;
          outputs.push_back(region_.InsertGuarded(region_.steps.end(), input, guards));
        }
        if (outputs.size() == 1) lowered.step = outputs[0].step;
        return outputs;
      case Form::kCall:
        return Inline(node, step.inputs, lowered.liveness);
      case Form::kStep:
        break;
    }
    step.node = WithoutAnnotations(node);
    step.jit = shared_.jit;
    if (step.kind == Kind::kKernel) step.placement = Place(node);
    if (step.kind == Kind::kMerge) step.guards.clear();
    if (step.kind == Kind::kBranch || step.kind == Kind::kWhile) AddRegions(node, step);
    lowered.step = &Append(std::move(step));
    for (int i = 0; i < lowered.step->num_outputs; ++i) outputs.push_back({lowered.step, i});
    return outputs;
  }

  Value Constant(const Node& node) {
    try {
      Tensor value = node.attrs.GetTensor("value");
      TFC_REQUIRE(value.dtype() == node.output_types[0], "the constant is declared as ",
                  node.output_types[0], ", but holds ", value);
      return region_.InsertConstant(region_.steps.end(), std::move(value));
    } catch (...) {
      RethrowAtNode(node.name, node.op->name);
    }
  }

  std::vector<Value> Inline(const Node& node, const std::vector<Value>& arguments,
                            const std::vector<Value>& guards) {
    const FunctionName function = FunctionsCalledBy(node)[0];
    const DeviceSpec scope = RequestOf(node);
    const Subgraph body = shared_.context.Instantiate(subgraph_.graph->library(), function, scope);
    RequireTypes(function.name, "takes", body.feeds, node.input_types);
    RequireTypes(function.name, "returns", body.fetches, node.output_types);
    return Lowering(body, region_, shared_, scope, guards).Run(arguments);
  }

  void AddRegions(const Node& node, Step& step) {
    const bool is_loop = step.kind == Kind::kWhile;
    const DeviceSpec scope = RequestOf(node);
    for (const FunctionName& function : FunctionsCalledBy(node)) {
      const Subgraph body =
          shared_.context.Instantiate(subgraph_.graph->library(), function, scope);
      RequireTypes(function.name, "takes", body.feeds,
                   std::span(node.input_types).subspan(is_loop ? 0 : 1));
      if (is_loop && step.regions.empty()) {
        TFC_REQUIRE(body.fetches.size() == 1, "the condition of loop '", node.name,
                    "' must return one value, but returns ", body.fetches.size());
      } else {
        RequireTypes(function.name, "returns", body.fetches, node.output_types);
      }
      step.regions.push_back(LowerToRegion(body, {}, scope, shared_));
    }
  }

  const Subgraph& subgraph_;
  Region& region_;
  Shared& shared_;
  const Placer& placer_;
  const DeviceSpec scope_;
  const std::vector<Value> ambient_;
  std::vector<Lowered> lowered_;  // by node id
  std::map<std::pair<const Node*, int>, Value> fed_;
  std::vector<BackEdge> back_edges_;
};

Region LowerToRegion(const Subgraph& subgraph, const std::vector<Tensor>& bound,
                     const DeviceSpec& scope, Shared& shared) {
  Region region;
  std::vector<Value> arguments;
  for (size_t i = bound.size(); i < subgraph.feeds.size(); ++i) {
    region.parameters.push_back(&region.Insert(region.steps.end(), {.kind = Kind::kParameter}));
    arguments.push_back({region.parameters.back()});
  }
  for (const Tensor& value : bound)
    arguments.push_back(region.InsertConstant(region.steps.end(), value.ToHost()));
  region.results = Lowering(subgraph, region, shared, scope).Run(arguments);
  return region;
}

}  // namespace

Region Lower(const Subgraph& subgraph, const std::vector<Tensor>& bound, const DeviceSpec& scope,
             LoweringContext& context) {
  Shared shared{context};
  return LowerToRegion(subgraph, bound, scope, shared);
}

bool IsStructuralOp(std::string_view op) { return FindStructure(op) != nullptr; }

}  // namespace tfcore
