#include "autodiff/backward.h"

#include <deque>

#include "autodiff/call_gradient.h"

namespace tfcore {
namespace {

// Passes everything on to the builder that was current, and remembers the steps.
class Recorder final : public Builder {
 public:
  Val Apply(const OpDef& op, AttrMap attrs, std::span<const Val> inputs) override {
    const Val output = inner_.Apply(op, attrs, inputs);
    const NodeSpec& node = nodes_.emplace_back(op, std::move(attrs));
    steps_.push_back({&node, Vals(inputs.begin(), inputs.end()), output});
    return output;
  }
  Val Constant(Tensor value) override { return inner_.Constant(std::move(value)); }
  DType TypeOf(Val value) override { return inner_.TypeOf(value); }
  Shape ShapeOf(Val value) override { return inner_.ShapeOf(value); }
  Tensor ValueOf(Val value) override { return inner_.ValueOf(value); }

  const std::vector<ForwardStep>& steps() const { return steps_; }

 private:
  Builder& inner_ = Current();
  std::deque<NodeSpec> nodes_;
  std::vector<ForwardStep> steps_;
};

// What is known of each value, by id.
class Flows {
 public:
  void MarkWanted(Val value) { At(value).is_wanted = true; }
  bool IsWanted(Val value) { return At(value).is_wanted; }
  void Add(Val value, Val gradient) { At(value).terms.push_back(gradient); }

  Val Total(Val value) {
    const Val total = AddAll(At(value).terms);
    if (total) At(value).terms = {total};
    return total;
  }

 private:
  struct Flow {
    bool is_wanted = false;
    Vals terms;
  };
  Flow& At(Val value) {
    if (value.id >= std::ssize(flows_)) flows_.resize(value.id + 1);
    return flows_[value.id];
  }

  std::vector<Flow> flows_;
};

// As in TensorFlow, integers have gradients too, but only where they are data and not indices.
bool IsWanted(const ForwardStep& step, int input, Flows& flows) {
  if (!flows.IsWanted(step.inputs[input])) return false;
  const NodeSpec& node = *step.node;
  if (kDifferentiableTypes.Has(step.inputs[input].dtype())) return true;
  if (node.op->inputs.empty()) return false;  // an op that tfcore lacks
  const std::string& type = node.InputArg(input).type_attr;
  return !type.empty() && !node.op->outputs.empty() && node.op->outputs[0].type_attr == type;
}

void MarkOutputs(const ForwardStep& step, Flows& flows) {
  TypeSet types;
  for (int i = 0; i < std::ssize(step.inputs); ++i) {
    if (IsWanted(step, i, flows)) {
      types = types | kDifferentiableTypes | step.inputs[i].dtype();
    }
  }
  for (int i = 0; i < std::ssize(step.node->output_types); ++i) {
    if (types.Has(step.node->output_types[i])) flows.MarkWanted(step.first_output[i]);
  }
}

void StepBack(const ForwardStep& step, Flows& flows) {
  std::vector<bool> wanted;
  bool wants_any = false;
  for (int i = 0; i < std::ssize(step.inputs); ++i) {
    wanted.push_back(IsWanted(step, i, flows));
    wants_any = wants_any || wanted.back();
  }
  Vals gradients;
  bool has_any = false;
  for (int i = 0; wants_any && i < std::ssize(step.node->output_types); ++i) {
    gradients.push_back(flows.Total(step.first_output[i]));
    has_any = has_any || gradients.back();
  }
  if (!has_any) return;

  Grad g(*step.node, step.inputs, step.first_output, std::move(gradients), std::move(wanted));
  if (step.library) {
    CallGradient(g, *step.library);
  } else {
    GradientRegistry::Get(*step.node->op).Run(g);
  }
  for (int i = 0; i < g.num_inputs(); ++i) {
    if (g.wants(i) && g.results()[i].values) flows.Add(step.inputs[i], g.results()[i].Dense());
  }
}

}  // namespace

Vals Backpropagate(std::span<const ForwardStep> steps, const Vals& targets, const Vals& seeds,
                   const Vals& sources) {
  Flows flows;
  for (Val source : sources) flows.MarkWanted(source);
  for (const ForwardStep& step : steps) MarkOutputs(step, flows);
  for (size_t i = 0; i < targets.size(); ++i) flows.Add(targets[i], seeds[i]);
  for (size_t i = steps.size(); i-- > 0;) StepBack(steps[i], flows);
  Vals gradients;
  for (Val source : sources) gradients.push_back(flows.Total(source));
  return gradients;
}

void Grad::Through(FunctionRef<Vals(Grad& g)> formula) {
  // One tensor may be given for two inputs, whose gradients must stay apart.
  Vals sources;
  for (int i = 0; i < num_inputs(); ++i) {
    if (wants(i)) sources.push_back(inputs_[i] = tfcore::Op("Identity", inputs_[i]));
  }
  Recorder recorder;
  Vals outputs;
  {
    const Builder::Scope scope(recorder);
    outputs = formula(*this);
  }
  Vals targets;
  Vals seeds;
  for (int i = 0; i < std::ssize(outputs) && i < num_outputs(); ++i) {
    if (!outputs[i] || !has_dy(i)) continue;
    targets.push_back(outputs[i]);
    seeds.push_back(Cast(dy(i), outputs[i].dtype()));
  }
  const Vals gradients = Backpropagate(recorder.steps(), targets, seeds, sources);
  size_t next = 0;
  for (int i = 0; i < num_inputs(); ++i) {
    if (wants(i)) set(i, gradients[next++]);
  }
}

}  // namespace tfcore
