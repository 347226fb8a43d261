#include "core/op_registry.h"

#include <map>

#include "base/mutex.h"
#include "core/builtins.h"

namespace tfcore {
namespace {

constexpr char kInputTag = 'i', kOutputTag = 'o', kAttrTag = 'a';

void AppendSpec(std::string& specs, char tag, std::string_view spec) {
  specs.append(1, tag).append(spec).append(1, '\0');
}

template <typename Visit>
void ForEachSpec(std::string_view specs, char tag, Visit visit) {
  while (!specs.empty()) {
    const size_t end = specs.find('\0');
    if (specs[0] == tag) visit(specs.substr(1, end - 1));
    specs.remove_prefix(end + 1);
  }
}

}  // namespace

OpBuilder::OpBuilder(std::string_view name) { op_.name = name; }

OpBuilder& OpBuilder::In(std::string_view spec) {
  AppendSpec(specs_, kInputTag, spec);
  return *this;
}

OpBuilder& OpBuilder::Out(std::string_view spec) {
  AppendSpec(specs_, kOutputTag, spec);
  return *this;
}

OpBuilder& OpBuilder::Attr(std::string_view spec) {
  AppendSpec(specs_, kAttrTag, spec);
  return *this;
}

OpBuilder& OpBuilder::ShapeFn(ShapeFunction function, void* data) {
  op_.shape_function = function;
  op_.shape_data = data;
  return *this;
}

OpBuilder& OpBuilder::Stateful(bool value) {
  op_.is_stateful = value;
  return *this;
}

OpBuilder& OpBuilder::Commutative(bool value) {
  op_.is_commutative = value;
  return *this;
}

OpBuilder& OpBuilder::Aggregate(bool value) {
  op_.is_aggregate = value;
  return *this;
}

OpBuilder& OpBuilder::AllowsUninitializedInput(bool value) {
  op_.allows_uninitialized_input = value;
  return *this;
}

OpBuilder& OpBuilder::Deprecated(int version, std::string_view reason) {
  op_.deprecation_version = version;
  op_.deprecation_reason = reason;
  return *this;
}

OpDef OpBuilder::Build() const {
  OpDef op = op_;
  ForEachSpec(specs_, kAttrTag, [&](std::string_view spec) {
    AttrDef attr = ParseAttrSpec(spec);
    TFC_REQUIRE(!op.FindAttr(attr.name), op.name, " declares attribute '", attr.name, "' twice");
    op.attrs.push_back(std::move(attr));
  });
  const auto parse_arg = [&](std::string_view spec) {
    ArgDef arg = ParseArgSpec(spec, op.attrs);
    op.is_stateful |= arg.type == DType::kResource;
    for (AttrDef& attr : op.attrs) {  // A list argument is not empty unless the op says it may be.
      const bool sizes_arg = attr.name == arg.number_attr || attr.name == arg.type_list_attr;
      if (sizes_arg && !attr.minimum) attr.minimum = 1;
    }
    return arg;
  };
  ForEachSpec(specs_, kInputTag, [&](auto spec) { op.inputs.push_back(parse_arg(spec)); });
  ForEachSpec(specs_, kOutputTag, [&](auto spec) { op.outputs.push_back(parse_arg(spec)); });
  return op;
}

struct OpRegistry::State {
  Mutex mutex;
  // An op is parsed once its builder's specs are empty.
  std::map<std::string, OpBuilder, std::less<>> ops;
  const char* family = "";
};

OpRegistry::OpRegistry() : state_(new State) { DeclareBuiltinOps(*this); }

OpRegistry& OpRegistry::Global() {
  static auto* registry = new OpRegistry;
  return *registry;
}

void OpRegistry::BeginFamily(const char* family) { state_->family = family; }

OpBuilder& OpRegistry::Add(std::string_view name) {
  const auto [entry, is_new] = state_->ops.try_emplace(std::string(name), name);
  OpBuilder& builder = entry->second;
  if (!is_new) {
    Fail(Code::kInternal, "op ", name, " is declared in both ", builder.op_.family, " and ",
         state_->family);
  }
  builder.op_.family = state_->family;
  return builder;
}

void OpRegistry::Register(OpDef op) {
  Lock lock(state_->mutex);
  const auto [entry, is_new] = state_->ops.try_emplace(op.name, op.name);
  if (!is_new) Fail(Code::kAlreadyExists, "an op named ", op.name, " is already registered");
  entry->second.op_ = std::move(op);
}

const OpDef* OpRegistry::Find(std::string_view name) const {
  Lock lock(state_->mutex);
  const auto entry = state_->ops.find(name);
  if (entry == state_->ops.end()) return nullptr;
  OpBuilder& builder = entry->second;
  if (!builder.specs_.empty()) {
    builder.op_ = builder.Build();
    builder.specs_.clear();
  }
  return &builder.op_;
}

const OpDef& OpRegistry::Get(std::string_view name) const {
  const OpDef* op = Find(name);
  if (!op) Fail(Code::kNotFound, "tfcore has no op named '", name, "'");
  return *op;
}

std::vector<std::string> OpRegistry::Names() const {
  Lock lock(state_->mutex);
  std::vector<std::string> names;
  names.reserve(state_->ops.size());
  for (const auto& entry : state_->ops) names.push_back(entry.first);
  return names;
}

}  // namespace tfcore
