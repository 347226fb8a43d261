#include "runtime/eager_calls.h"

#include <bit>
#include <map>
#include <unordered_map>

#include "core/op_registry.h"
#include "graph/import.h"
#include "graph/link.h"
#include "runtime/subgraph_callable.h"
#include "runtime/support.h"

namespace tfcore {
namespace {

using Kind = AttrValue::Kind;

// Past this, calls that hold no state are forgotten, so that ever new attributes cost no memory.
constexpr size_t kMostCachedCalls = 4096;

uint64_t Mix(uint64_t hash, uint64_t part) { return (hash ^ part) * 0x100000001b3; }

uint64_t HashOf(std::string_view text) { return std::hash<std::string_view>()(text); }

// Equal values hash alike; tensors all do.
uint64_t HashOf(const AttrValue& value) {
  uint64_t hash = 0;
  switch (value.kind()) {
    case Kind::kString:
      return HashOf(std::string_view(value.as_string()));
    case Kind::kInt:
      return value.as_int();
    case Kind::kFloat:
      return std::bit_cast<uint32_t>(value.as_float());
    case Kind::kBool:
      return value.as_bool();
    case Kind::kType:
      return static_cast<uint64_t>(value.as_type());
    case Kind::kFunction:
      return HashOf(std::string_view(value.as_function().name));
    case Kind::kShape:
      for (int64_t dim : value.as_shape()) hash = Mix(hash, dim);
      return hash;
    case Kind::kList:
      for (const AttrValue& item : value.as_list()) hash = Mix(hash, HashOf(item));
      return hash;
    default:
      return hash;
  }
}

bool HoldsTensor(const AttrMap& attrs) {
  for (const auto& [name, value] : attrs) {
    if (value.kind() == Kind::kTensor) return true;
  }
  return false;
}

void ListFunctionsIn(const AttrMap& attrs, std::vector<std::string>& names) {
  for (const auto& [name, value] : attrs) {
    const bool is_list = value.kind() == Kind::kList;
    for (const AttrValue& item : is_list ? std::span(value.as_list()) : std::span(&value, 1)) {
      if (item.kind() != Kind::kFunction) break;
      names.push_back(item.as_function().name);
      ListFunctionsIn(item.as_function().attrs, names);
    }
  }
}

// The named functions and all that they reach. One that is missing is reported if it is needed.
Ref<FunctionLibrary> Gather(const EagerCalls& calls, std::vector<std::string> names) {
  auto library = MakeRef<FunctionLibrary>();
  while (!names.empty()) {
    const Ref<const EagerFunction> function = calls.FindFunction(names.back());
    names.pop_back();
    if (!function || library->Has(function->encoded.name)) continue;
    library->Add(function->encoded);
    for (const NodeDef& node : function->def.nodes) {
      names.push_back(node.op);
      ListFunctionsIn(node.attrs, names);
    }
  }
  return library;
}

Subgraph GraphOfOneNode(const Ref<FunctionLibrary>& library, const NodeSpec& spec) {
  Subgraph subgraph{library ? MakeRef<Graph>(library) : MakeRef<Graph>()};
  for (DType dtype : spec.input_types) {
    NodeDef input{
        StrCat("input_", subgraph.feeds.size()), "Placeholder", {}, {}, {{"dtype", dtype}}};
    subgraph.feeds.push_back({&AdoptNodeDef(*subgraph.graph, input), 0});
  }
  NodeDef def{spec.op->name, spec.op->name, {}, {}, spec.attrs};
  Node& node = AdoptNodeDef(*subgraph.graph, def);
  node.inputs = subgraph.feeds;
  for (int i = 0; i < std::ssize(node.output_types); ++i) subgraph.fetches.push_back({&node, i});
  subgraph.targets.push_back(&node);
  return subgraph;
}

bool IsPureOnValues(const OpDef& op) {
  for (const std::vector<ArgDef>* args : {&op.inputs, &op.outputs}) {
    for (const ArgDef& arg : *args) {
      if (arg.is_ref) return false;
    }
  }
  return !op.is_stateful;
}

// TensorFlow tells an attribute that the outputs depend on from other missing ones by the code.
void RequireOutputAttrs(const OpDef& op, const AttrMap& attrs) {
  const auto types_an_input = [&](const std::string& name) {
    for (const ArgDef& arg : op.inputs) {
      if (arg.type_attr == name) return true;
    }
    return false;
  };
  for (const ArgDef& arg : op.outputs) {
    for (const std::string* name : {&arg.type_attr, &arg.number_attr, &arg.type_list_attr}) {
      const AttrDef* attr = op.FindAttr(*name);
      if (!attr || attrs.Has(*name) || attr->default_value.kind() != Kind::kNone) continue;
      if (types_an_input(*name)) continue;
      Fail(Code::kNotFound, op.name, " needs the attribute '", *name, "'");
    }
  }
}

Ref<const CompileOptions> OptionsFor(const AttrMap& attrs, std::string_view config, bool jit) {
  const AttrValue* own = attrs.Find("config_proto");
  if (own && !own->as_string().empty()) config = own->as_string();
  try {
    auto options =
        MakeRef<CompileOptions>(config.empty() ? *DefaultOptions() : *OptionsFromConfig(config));
    options->allow_soft_placement = true;
    if (jit) options->passes = {};
    return options;
  } catch (const Error& error) {
    Fail(Code::kInvalidArgument, "the attribute 'config_proto' is no ConfigProto: ", error.what());
  }
}

}  // namespace

GraphDef EagerCall::Source() const {
  const bool is_function = library_->Has(node_.op->name);
  const Subgraph source = is_function ? InstantiateFunction(library_, {node_.op->name, node_.attrs})
                                      : GraphOfOneNode(library_, node_);
  return ExportGraphDef(*source.graph);
}

void EagerCall::CheckInputCount(size_t count) const {
  TFC_REQUIRE(count == node_.input_types.size(), node_.op->name, " takes ",
              node_.input_types.size(), " inputs, but got ", count);
}

void EagerCall::CheckInput(size_t index, DType dtype) const {
  if (dtype == node_.input_types[index]) return;
  const ArgDef& arg = node_.InputArg(static_cast<int>(index));
  TFC_REQUIRE(arg.is_ref && dtype == DType::kResource, "input '", arg.name, "' of ", node_.op->name,
              " must be ", node_.input_types[index], ", but is ", dtype);
}

std::vector<Tensor> EagerCall::Run(std::vector<Tensor> inputs, RunEnvironment& environment) const {
  if (calls_functions_) environment.CheckAlive();
  environment.functions = functions_.get();
  std::vector<Tensor> outputs = program_ ? program_->Run(std::move(inputs), &environment)
                                         : kernel_->Run(inputs, &environment);
  for (const Tensor& output : outputs) {
    if (!output.valid()) Fail(Code::kInternal, node_.op->name, " left an output unset");
  }
  return outputs;
}

struct EagerCalls::State {
  struct Registered {
    Ref<const EagerFunction> function;
    int additions = 0;
  };
  struct Cached {
    AttrMap attrs;  // as given, without defaults
    Ref<const EagerCall> call;
  };
  using Cache = std::unordered_multimap<uint64_t, Cached>;

  // The caller destroys the result after unlocking, since that can run a user's deallocator.
  Cache Evict(FunctionRef<bool(const EagerCall&)> is_unwanted) {
    Cache evicted;
    for (auto entry = cache.begin(); entry != cache.end();) {
      const auto current = entry++;
      if (is_unwanted(*current->second.call)) evicted.insert(cache.extract(current));
    }
    return evicted;
  }

  Ref<const EagerCall> Find(uint64_t hash, const std::string& name, const AttrMap& attrs) const {
    for (auto [entry, end] = cache.equal_range(hash); entry != end; ++entry) {
      const Cached& cached = entry->second;
      if (cached.call->node().op->name == name && cached.attrs == attrs) return cached.call;
    }
    return nullptr;
  }

  const std::string config;
  const Ref<ResourceManager> resources = MakeRef<ResourceManager>();
  Mutex mutex;
  std::map<std::string, Registered, std::less<>> functions;
  uint64_t removals = 0;
  Cache cache;
  size_t cache_limit = kMostCachedCalls;
};

EagerCalls::EagerCalls(std::string config) : state_(new State{std::move(config)}) {}

EagerCalls::~EagerCalls() { delete state_; }

void EagerCalls::AddFunction(std::string_view function_def) {
  auto function = MakeRef<EagerFunction>();
  try {
    function->def = DecodeFunctionDef(function_def);
  } catch (const Error& error) {
    Fail(Code::kInvalidArgument, "the bytes are no FunctionDef: ", error.what());
  }
  const std::string& name = function->def.signature.name;
  TFC_REQUIRE(!name.empty(), "the function has no name");
  TFC_REQUIRE(!OpRegistry::Global().Find(name), "a function cannot be named '", name,
              "', because an op is");
  function->encoded = {name, std::string(function_def)};

  Lock lock(state_->mutex);
  State::Registered& entry = state_->functions[name];
  if (entry.function) {
    const auto both = MakeRef<FunctionLibrary>();  // which refuses two that differ
    both->Add(entry.function->encoded);
    both->Add(function->encoded);
  } else {
    entry.function = std::move(function);
  }
  ++entry.additions;
}

void EagerCalls::RemoveFunction(std::string_view name) {
  State::Cache evicted;
  Lock lock(state_->mutex);
  const auto found = state_->functions.find(name);
  TFC_REQUIRE(found != state_->functions.end(), "cannot remove function '", name,
              "', which the context does not have");
  if (--found->second.additions > 0) return;
  evicted = state_->Evict(
      [&](const EagerCall& call) { return call.library_ && call.library_->Has(name); });
  state_->functions.erase(found);
  ++state_->removals;
}

Ref<const EagerFunction> EagerCalls::FindFunction(std::string_view name) const {
  Lock lock(state_->mutex);
  const auto found = state_->functions.find(name);
  return found == state_->functions.end() ? nullptr : found->second.function;
}

Ref<const EagerFunction> EagerCalls::GetFunction(std::string_view name) const {
  Ref<const EagerFunction> function = FindFunction(name);
  if (!function) Fail(Code::kNotFound, "the context has no function named '", name, "'");
  return function;
}

Ref<const EagerCall> EagerCalls::Prepare(const OpDef* op, const std::string& name,
                                         const AttrMap& attrs, Settings settings) {
  if (HoldsTensor(attrs)) return Build(op, name, attrs, settings);
  uint64_t hash = HashOf(std::string_view(name));
  for (const auto& [attr, value] : attrs) hash = Mix(hash, HashOf(value));
  // The lowest bits are the settings, so that equal hashes imply equal settings.
  hash = hash << 2 | settings.ops_as_functions << 1 | settings.always_jit;
  uint64_t removals = 0;
  {
    Lock lock(state_->mutex);
    if (Ref<const EagerCall> known = state_->Find(hash, name, attrs)) return known;
    removals = state_->removals;
  }

  const Ref<const EagerCall> call = Build(op, name, attrs, settings);
  State::Cache evicted;
  Lock lock(state_->mutex);
  if (Ref<const EagerCall> known = state_->Find(hash, name, attrs)) return known;
  if (removals != state_->removals) return call;  // It may hold a function that has just gone.
  if (state_->cache.size() >= state_->cache_limit) {
    evicted = state_->Evict(
        [](const EagerCall& old) { return !old.library_ && !old.node().op->is_stateful; });
    state_->cache_limit = state_->cache.size() + kMostCachedCalls;
  }
  state_->cache.emplace(hash, State::Cached{attrs, call});
  return call;
}

void EagerCalls::ClearCache() {
  State::Cache evicted;
  Lock lock(state_->mutex);
  evicted.swap(state_->cache);
}

Ref<const EagerCall> EagerCalls::Build(const OpDef* op, const std::string& name,
                                       const AttrMap& attrs, Settings settings) const {
  auto call = MakeRef<EagerCall>();
  std::vector<std::string> needed;
  ListFunctionsIn(attrs, needed);
  if (!op) needed.push_back(name);
  if (!needed.empty()) call->library_ = Gather(*this, std::move(needed));
  if (!op && !call->library_->Has(name)) GetFunction(name);
  const OpDef& schema = op ? *op : call->library_->Get(name).signature;
  RequireOutputAttrs(schema, attrs);
  Node node(schema, attrs);
  node.is_function_call = !op;
  call->node_ = node;
  call->calls_functions_ = !FunctionsCalledBy(node).empty();

  const Ref<ResourceManager>& resources = state_->resources;
  const auto options = [&] { return OptionsFor(attrs, state_->config, settings.always_jit); };
  if (!op) {
    call->program_ =
        MakeFunctionCallable(call->library_, FunctionName{name, attrs}, {}, resources, options());
  } else if (call->calls_functions_ || (settings.ops_as_functions && IsPureOnValues(*op))) {
    Subgraph subgraph = GraphOfOneNode(call->library_, node);
    Requirements requirements;
    requirements.AddGraph(*subgraph.graph, subgraph.feeds, subgraph.fetches, subgraph.targets);
    requirements.ThrowIfMissing();
    call->program_ = MakeSubgraphCallable(std::move(subgraph), {}, resources, options());
  } else {
    call->kernel_ = MakeRef<PreparedOp>(*op, attrs, *resources);
    if (call->library_) call->functions_ = FunctionsOf(call->library_, resources, options());
  }
  return call;
}

}  // namespace tfcore
