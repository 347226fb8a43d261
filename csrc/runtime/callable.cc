#include "runtime/callable.h"

#include <cstdlib>
#include <set>

#include "base/allocator.h"
#include "base/nesting.h"
#include "base/platform/platform.h"
#include "core/device_registry.h"
#include "core/file_access.h"
#include "core/jit_options.h"
#include "fusion/form_clusters.h"
#include "graph/call_limits.h"
#include "passes/passes.h"
#include "proto/wire.h"
#include "runtime/device_scope.h"
#include "runtime/executor.h"
#include "runtime/graph_optimizers.h"
#include "runtime/metrics.h"
#include "runtime/subgraph_callable.h"
#include "runtime/support.h"

namespace tfcore {
namespace {

std::atomic<bool>& OptimizationSwitch() {
  static std::atomic<bool> enabled = [] {
    const char* setting = std::getenv("TFCORE_OPTIMIZE");
    return !setting || std::string_view(setting) != "0";
  }();
  return enabled;
}

struct Compiled : RefCounted {
  bool IsCurrent() const {
    for (const FrozenVariable& entry : frozen) {
      if (entry.variable->version() != entry.version) return false;
    }
    return true;
  }

  Plan plan;
  std::vector<FrozenVariable> frozen;
};

// A computation as compiled for one request for a device.
struct Variant {
  Variant(DeviceSpec scope, Ref<const CompileOptions> options)
      : scope(std::move(scope)), rewriter(std::move(options)) {}

  DeviceSpec scope;
  PluginRewriter rewriter;
  Ref<Compiled> compiled;
};

// Building variables in pays when they seldom change, as in serving with an occasional reload, and
// costs a compilation a step when they do, as in training. This tells the two apart as it goes.
class FreezePolicy {
 public:
  bool MayFreeze(const Variable& variable) const {
    return early_invalidations_ < kMostEarlyInvalidations && !restless_.contains(&variable);
  }

  void OnRun() { ++runs_; }

  void OnInvalidated(const Compiled& compiled) {
    const bool is_early = std::exchange(runs_, 0) < kRunsThatRepayCompiling;
    // The first change is forgiven: it is often just initialisation or a restore.
    if (!is_early || early_invalidations_++ == 0) return;
    for (const FrozenVariable& entry : compiled.frozen) {
      if (entry.variable->version() != entry.version) restless_.insert(entry.variable.get());
    }
  }

 private:
  static constexpr int kRunsThatRepayCompiling = 100;
  static constexpr int kMostEarlyInvalidations = 8;

  std::set<const Variable*> restless_;
  int64_t runs_ = 0;
  int early_invalidations_ = 0;
};

// Kernels that call functions are the host's, and read the results at once.
class HostFunction final : public FunctionInstance {
 public:
  explicit HostFunction(Ref<Callable> callable) : callable_(std::move(callable)) {}

  std::vector<Tensor> Run(std::vector<Tensor> arguments, RunEnvironment* outer) override {
    static thread_local int depth = 0;
    const NestingGuard guard(depth, kMaxCallDepth, "function calls");
    if (!HasAccelerators()) return callable_->Run(std::move(arguments), outer);
    const DeviceScope scope({.device = {.type = "CPU"}});
    std::vector<Tensor> results = callable_->Run(std::move(arguments), outer);
    for (Tensor& result : results) result = result.ToHost();
    return results;
  }

 private:
  const Ref<Callable> callable_;
};

class LibraryFunctions final : public FunctionSource {
 public:
  LibraryFunctions(Ref<FunctionLibrary> library, Ref<ResourceManager> resources,
                   Ref<const CompileOptions> options)
      : library_(std::move(library)),
        resources_(std::move(resources)),
        options_(std::move(options)) {}

  Ref<FunctionInstance> Instantiate(const FunctionName& function,
                                    std::vector<Tensor> captures) override {
    return MakeRef<HostFunction>(
        MakeFunctionCallable(library_, function, std::move(captures), resources_, options_));
  }
  std::string EncodeLibrary() const override {
    proto::Writer library;
    for (const EncodedFunction& function : library_->Export()) library.Bytes(1, function.bytes);
    return library.Take();
  }
  std::string config_proto() const override {
    return (options_ ? options_ : DefaultOptions())->config_proto;
  }

 private:
  const Ref<FunctionLibrary> library_;
  const Ref<ResourceManager> resources_;
  const Ref<const CompileOptions> options_;
};

class SubgraphCallable final : public Callable {
 public:
  SubgraphCallable(Subgraph subgraph, std::vector<Tensor> bound, Ref<ResourceManager> resources,
                   Ref<const CompileOptions> options)
      : subgraph_(std::move(subgraph)),
        bound_(std::move(bound)),
        resources_(std::move(resources)),
        options_(std::move(options)),
        functions_(FunctionsOf(subgraph_.graph->library(), resources_, options_)) {
    const std::vector<Output>& feeds = subgraph_.feeds;
    TFC_REQUIRE(bound_.size() <= feeds.size(), bound_.size(), " values are bound to a function of ",
                feeds.size(), " parameters");
    const size_t free_count = feeds.size() - bound_.size();
    for (size_t i = 0; i < feeds.size(); ++i) {
      takes_strings_ |= feeds[i].dtype() == DType::kString;
      if (i < free_count) {
        argument_types_.push_back(feeds[i].dtype());
        takes_handles_ |= kObjectTypes.Has(feeds[i].dtype());
      } else {
        RequireType(i, feeds[i].dtype(), bound_[i - free_count]);
      }
    }
  }

  std::vector<Tensor> Run(std::vector<Tensor> arguments, RunEnvironment* outer) override {
    RuntimeMetrics::Get().program_runs.Increment();
    TFC_REQUIRE(arguments.size() == argument_types_.size(), "expected ", argument_types_.size(),
                " arguments, but got ", arguments.size());
    for (size_t i = 0; i < arguments.size(); ++i) RequireType(i, argument_types_[i], arguments[i]);
    std::optional<FeedScope> fed_paths;
    if (takes_strings_) fed_paths.emplace(arguments, bound_);
    const Ref<Compiled> compiled = Current();
    RunEnvironment environment(outer);
    environment.functions = functions_.get();
    std::vector<Tensor> results =
        Execute(compiled->plan, std::move(arguments), *resources_, environment);
    for (size_t i = 0; i < results.size(); ++i) {
      TFC_REQUIRE(results[i].valid(), "'", subgraph_.fetches[i],
                  "' has no value, because it is in a branch that was not taken");
    }
    return results;
  }

  std::vector<std::string> CompiledOps() override {
    std::vector<std::string> ops;
    ListOps(Current()->plan, ops);
    return ops;
  }

 private:
  void RequireType(size_t index, DType dtype, const Tensor& value) const {
    TFC_REQUIRE(value.dtype() == dtype, "'", subgraph_.feeds[index], "' takes ", dtype,
                ", but was given ", value);
  }

  Ref<Compiled> Current() {
    Lock lock(mutex_);
    Variant& variant = VariantForThread();
    Ref<Compiled>& compiled = variant.compiled;
    if (compiled && !compiled->IsCurrent()) {
      policy_.OnInvalidated(*compiled);
      compiled = nullptr;
    }
    if (!compiled) {
      const double start = platform::MonotonicSeconds();
      compiled = Build(variant.scope, variant.rewriter);
      RuntimeMetrics::Get().compile_time.AddSample((platform::MonotonicSeconds() - start) * 1e6);
    }
    policy_.OnRun();
    return compiled;
  }

  // A function follows the device scope of its caller, and a session does not.
  Variant& VariantForThread() {
    const uint64_t version = SettingsVersion();
    if (std::exchange(settings_version_, version) != version) variants_.clear();
    const bool is_scoped = !subgraph_.function.empty() && DefaultsNeedPlacement();
    if (!is_scoped && !variants_.empty()) return variants_.front();
    const DeviceSpec scope = is_scoped ? CurrentPlacement().device : DeviceSpec();
    for (Variant& variant : variants_) {
      if (variant.scope == scope) return variant;
    }
    return variants_.emplace_back(scope, options_ ? options_ : DefaultOptions());
  }

  Ref<Compiled> Build(const DeviceSpec& scope, PluginRewriter& rewriter) {
    Region region = [&] {
      Lock lock(subgraph_.graph->mutex());
      CheckCallLimits(subgraph_);
      return Lower(rewriter.RewriteMain(subgraph_, bound_, scope), bound_, scope, rewriter);
    }();
    auto compiled = MakeRef<Compiled>();
    if (is_optimized_ && rewriter.passes().any) {
      compiled->frozen = Rewrite(region, rewriter.passes(), rewriter.options().min_graph_nodes);
    }
    random_kernels_.taken.clear();
    compiled->plan = Compile(region, random_kernels_);
    TrimAllocator();  // Folding and packing leave behind blocks of sizes that no run asks for.
    return compiled;
  }

  std::vector<FrozenVariable> Rewrite(Region& region, PassSwitches passes, int min_graph_nodes) {
    const JitOptions jit = GetJitOptions();
    passes.constant_folding &= jit.folds_constants;
    if (jit.auto_level != 0) passes.clustering = jit.auto_level > 0;
    const bool is_large_enough = CountNodes(region) >= min_graph_nodes;
    std::vector<FrozenVariable> frozen;
    if (is_large_enough) {
      // A handle that is passed in could be that of any variable, and be written through.
      frozen = Optimize(region, *resources_, passes, [&](const Variable& variable) {
        return !takes_handles_ && !variable.device() && policy_.MayFreeze(variable);
      });
    }
    fusion::FormClusters(region,
                         {.is_on = is_large_enough && passes.clustering && passes.remapping,
                          .min_size = jit.min_cluster_size,
                          .folds_constants = passes.constant_folding && passes.shape_optimization});
    return frozen;
  }

  const Subgraph subgraph_;
  const std::vector<Tensor> bound_;
  const Ref<ResourceManager> resources_;
  const Ref<const CompileOptions> options_;
  const Ref<FunctionSource> functions_;
  const bool is_optimized_ = IsOptimizationEnabled();
  std::vector<DType> argument_types_;
  bool takes_handles_ = false;
  bool takes_strings_ = false;

  Mutex mutex_;
  RandomKernels random_kernels_;
  std::list<Variant> variants_;
  uint64_t settings_version_ = 0;
  FreezePolicy policy_;
};

}  // namespace

Ref<Callable> MakeSubgraphCallable(Subgraph subgraph, std::vector<Tensor> bound,
                                   Ref<ResourceManager> resources,
                                   Ref<const CompileOptions> options) {
  return MakeRef<SubgraphCallable>(std::move(subgraph), std::move(bound), std::move(resources),
                                   std::move(options));
}

Ref<Callable> MakeFunctionCallable(Ref<FunctionLibrary> library, std::string_view name,
                                   std::vector<Tensor> captures, Ref<ResourceManager> resources,
                                   Ref<const CompileOptions> options) {
  return MakeFunctionCallable(std::move(library), FunctionName{std::string(name)},
                              std::move(captures), std::move(resources), std::move(options));
}

Ref<Callable> MakeFunctionCallable(Ref<FunctionLibrary> library, const FunctionName& function,
                                   std::vector<Tensor> captures, Ref<ResourceManager> resources,
                                   Ref<const CompileOptions> options) {
  Subgraph body = InstantiateFunction(library, function);
  Requirements requirements;
  requirements.AddGraph(*body.graph, body.feeds, body.fetches, body.targets);
  requirements.ThrowIfMissing();
  return MakeSubgraphCallable(std::move(body), std::move(captures), std::move(resources),
                              std::move(options));
}

Ref<FunctionSource> FunctionsOf(Ref<FunctionLibrary> library, Ref<ResourceManager> resources,
                                Ref<const CompileOptions> options) {
  return MakeRef<LibraryFunctions>(std::move(library), std::move(resources), std::move(options));
}

bool IsOptimizationEnabled() { return OptimizationSwitch().load(); }

void SetOptimizationEnabled(bool enabled) { OptimizationSwitch().store(enabled); }

}  // namespace tfcore
