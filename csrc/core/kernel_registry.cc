#include <list>
#include <map>

#include "base/mutex.h"
#include "core/builtins.h"
#include "core/convert.h"
#include "core/device_registry.h"
#include "core/kernel.h"

namespace tfcore {
namespace {

using Constraint = KernelDef::Constraint;

class FunctionKernel final : public Kernel {
 public:
  explicit FunctionKernel(KernelFunction function) : function_(function) {}
  void Compute(KernelContext& ctx) override { function_(ctx); }

 private:
  KernelFunction function_;
};

Ref<Kernel> Instantiate(const KernelDef& def, KernelSetup& setup) {
  if (def.function) return MakeRef<FunctionKernel>(def.function);
  return Ref<Kernel>::Adopt(def.factory ? def.factory(setup)
                                        : def.factory_with_data(setup, def.data));
}

// Runs a kernel that was built for wider types than the node has.
class WidenedKernel final : public Kernel {
 public:
  WidenedKernel(const KernelDef& def, const NodeSpec& node, AttrMap wide_attrs) : wide_(node) {
    // The schema need not allow the wide type, so the types are derived from one that allows any.
    OpDef lenient = *node.op;
    for (AttrDef& attr : lenient.attrs) attr.allowed.clear();
    wide_ = NodeSpec(lenient, std::move(wide_attrs), node.name);
    wide_.op = node.op;
    KernelSetup setup(wide_);
    kernel_ = Instantiate(def, setup);
  }

  void Compute(KernelContext& ctx) override {
    std::vector<Tensor> inputs(ctx.num_inputs()), outputs(ctx.num_outputs());
    std::vector<Tensor*> pointers;
    pointers.reserve(inputs.size());
    for (int i = 0; i < ctx.num_inputs(); ++i) {
      inputs[i] = ConvertValue(ctx.input(i), wide_.input_types[i]);
      pointers.push_back(&inputs[i]);
    }
    KernelContext inner(wide_, pointers.data(), outputs.data(), ctx.resources(), ~uint64_t{0},
                        &ctx.environment());
    kernel_->Compute(inner);
    for (int i = 0; i < ctx.num_outputs(); ++i) {
      ctx.set_output(i, ConvertValue(outputs[i], ctx.output_type(i)));
    }
  }

 private:
  static Tensor ConvertValue(const Tensor& tensor, DType dtype) {
    return kConvertibleTypes.Has(tensor.dtype()) ? Convert(tensor, dtype) : tensor;
  }

  NodeSpec wide_;
  Ref<Kernel> kernel_;
};

// The constraint that admits a type for an attribute, preferring one that needs no widening.
const Constraint* Admitting(const KernelDef& def, std::string_view attr, DType type) {
  const Constraint* found = nullptr;
  for (const Constraint& constraint : def.constraints) {
    if (constraint.attr != attr || !constraint.types.Has(type)) continue;
    if (!found || constraint.widen_to == DType::kInvalid) found = &constraint;
  }
  return found;
}

// The first type attribute that rules the kernel out, as "T=int8"; empty if there is none.
std::string Mismatch(const KernelDef& def, const NodeSpec& node) {
  for (const Constraint& constraint : def.constraints) {
    const AttrValue* value = node.attrs.Find(constraint.attr);
    if (!value || constraint.widen_to != DType::kInvalid) continue;
    const bool is_list = value->kind() == AttrValue::Kind::kList;
    for (const AttrValue& item : is_list ? std::span(value->as_list()) : std::span(value, 1)) {
      if (!Admitting(def, constraint.attr, item.as_type())) {
        return StrCat(constraint.attr, '=', item);
      }
    }
  }
  return "";
}

bool IsCandidate(const KernelDef& def, const NodeSpec& node, std::string_view device_type) {
  const AttrValue* label = node.attrs.Find("_kernel");
  return def.device == device_type && def.label == (label ? label->as_string() : "");
}

const KernelDef* Choose(const std::vector<const KernelDef*>& kernels, const NodeSpec& node,
                        std::string_view device_type) {
  const KernelDef* best = nullptr;
  for (const KernelDef* def : kernels) {
    if (best && def->priority < best->priority) continue;
    if (IsCandidate(*def, node, device_type) && Mismatch(*def, node).empty()) best = def;
  }
  return best;
}

}  // namespace

KernelDef& KernelDef::Types(std::string_view attr, TypeSet types) {
  constraints.push_back({std::string(attr), types});
  return *this;
}

KernelDef& KernelDef::Widen(std::string_view attr, TypeSet narrow, DType wide) {
  constraints.push_back({std::string(attr), narrow, wide});
  return *this;
}

struct KernelRegistry::State {
  Mutex mutex;
  std::map<std::string, std::list<KernelDef>, std::less<>> kernels;
  std::map<std::string, std::string, std::less<>> missing_ops, missing_families;
};

KernelRegistry::KernelRegistry() : state_(new State) { RegisterBuiltinKernels(*this); }

KernelRegistry& KernelRegistry::Global() {
  static auto* registry = new KernelRegistry;
  return *registry;
}

KernelDef& KernelRegistry::Add(const char* op, KernelFunction function) {
  return state_->kernels[op].emplace_back(KernelDef{.op = op, .function = function});
}

KernelDef& KernelRegistry::Add(const char* op, KernelFactory factory) {
  return state_->kernels[op].emplace_back(KernelDef{.op = op, .factory = factory});
}

void KernelRegistry::ExplainMissingOp(std::string_view op, std::string reason) {
  state_->missing_ops[std::string(op)] = std::move(reason);
}

void KernelRegistry::ExplainMissingFamily(std::string_view family, std::string reason) {
  state_->missing_families[std::string(family)] = std::move(reason);
}

void KernelRegistry::Register(KernelDef kernel) {
  Lock lock(state_->mutex);
  std::list<KernelDef>& kernels = state_->kernels[kernel.op];
  kernels.push_back(std::move(kernel));
  if (kernels.back().device != "CPU") NoteSettingsChange();
}

std::vector<const KernelDef*> KernelRegistry::KernelsOf(std::string_view op) const {
  Lock lock(state_->mutex);
  std::vector<const KernelDef*> found;
  if (const auto entry = state_->kernels.find(op); entry != state_->kernels.end()) {
    for (const KernelDef& def : entry->second) found.push_back(&def);
  }
  return found;
}

const KernelDef* KernelRegistry::Find(const NodeSpec& node, std::string_view device_type) const {
  const std::vector<const KernelDef*> kernels = KernelsOf(node.op->name);
  const KernelDef* best = Choose(kernels, node, device_type);
  return best || device_type == "CPU" ? best : Choose(kernels, node, "DEFAULT");
}

std::string KernelRegistry::WhyNoKernel(const NodeSpec& node) const {
  const std::vector<const KernelDef*> kernels = KernelsOf(node.op->name);
  if (Choose(kernels, node, "CPU")) return "";
  for (const KernelDef* def : kernels) {
    if (IsCandidate(*def, node, "CPU")) return "no CPU kernel takes " + Mismatch(*def, node);
  }
  if (const auto op = state_->missing_ops.find(node.op->name); op != state_->missing_ops.end()) {
    return op->second;
  }
  const auto family = state_->missing_families.find(node.op->family);
  return family != state_->missing_families.end() ? family->second : "it has no CPU kernel";
}

Ref<Kernel> KernelRegistry::Create(KernelSetup& setup) const {
  const NodeSpec& node = setup.node();
  const KernelDef* def = Find(node, setup.device() ? setup.device()->type() : "CPU");
  if (!def && setup.device()) {
    Fail(Code::kNotFound, "no ", setup.device()->type(), " kernel fits ", node.op->name);
  }
  if (!def) Fail(Code::kNotFound, "cannot run ", node.op->name, ": ", WhyNoKernel(node));

  AttrMap wide_attrs;
  for (const Constraint& constraint : def->constraints) {
    const AttrValue* value = node.attrs.Find(constraint.attr);
    if (constraint.widen_to == DType::kInvalid || !value) continue;
    if (value->kind() != AttrValue::Kind::kType) continue;
    if (Admitting(*def, constraint.attr, value->as_type()) != &constraint) continue;
    if (wide_attrs.size() == 0) wide_attrs = node.attrs;
    wide_attrs.Set(constraint.attr, constraint.widen_to);
  }
  if (wide_attrs.size() == 0) return Instantiate(*def, setup);
  return MakeRef<WidenedKernel>(*def, node, std::move(wide_attrs));
}

}  // namespace tfcore
