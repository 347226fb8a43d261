// Which files the nodes of a loaded model may touch: see docs/limits.md. Loaders mark the nodes
// (graph/confine.h), so the rule follows a node into whatever graph or function it is copied to.
#pragma once

#include "core/op_def.h"
#include "core/run_environment.h"

namespace tfcore {

// A list of paths: the model's folder, which may be read and is empty if there is none, and then
// those that the caller allows. It has no leading underscore because lowering drops such names.
inline constexpr std::string_view kConfinementAttr = "tfcore_confinement";

// Whether the op's kernel calls RequireAccess, or runs functions by way of KeepConfined.
bool NeedsConfinement(std::string_view op);

// The path in a form that no longer depends on the working directory. An empty one stays so.
std::string AnchoredPath(std::string_view path);

enum class Access : uint8_t { kRead, kWrite };

// Throws kPermissionDenied if the node is a model's and the path or pattern is not open to it.
void RequireAccess(const NodeSpec& node, std::string_view path, Access access);

class FedPaths;

// While it lives, models on this thread may take the strings in these tensors for paths.
class FeedScope {
 public:
  FeedScope(std::span<const Tensor> arguments, std::span<const Tensor> captures);
  // Puts exactly these in force.
  explicit FeedScope(Ref<const FedPaths> paths);
  FeedScope(const FeedScope&) = delete;
  FeedScope& operator=(const FeedScope&) = delete;
  ~FeedScope();

 private:
  Ref<const FedPaths> paths_;
  const FedPaths* outer_;
};

// The same value, which never counts as fed: for what comes out of a model's files.
Tensor AsModelData(const Tensor& value);

// For a function that a node calls later, maybe on another thread. If the node is a model's, the
// function keeps the paths that are fed now, and its own arguments do not count as fed.
Ref<FunctionInstance> KeepConfined(const NodeSpec& node, Ref<FunctionInstance> function);

}  // namespace tfcore
