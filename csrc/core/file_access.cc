#include "core/file_access.h"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "fs/files.h"

namespace tfcore {

class FedPaths final : public RefCounted {
 public:
  Ref<const FedPaths> outer;
  std::vector<Tensor> strings;
  bool is_closed = false;  // a model is the caller, so nothing more can be fed
};

namespace {

thread_local const FedPaths* current_paths = nullptr;

class ModelBuffer final : public Buffer {
 public:
  explicit ModelBuffer(Tensor value)
      : Buffer(value.data(), value.byte_size(), false), value_(std::move(value)) {}

 private:
  const Tensor value_;
};

class ConfinedFunction final : public FunctionInstance {
 public:
  explicit ConfinedFunction(Ref<FunctionInstance> function) : function_(std::move(function)) {
    paths_->outer = Ref<const FedPaths>::Share(current_paths);
    paths_->is_closed = true;
  }

  std::vector<Tensor> Run(std::vector<Tensor> arguments, RunEnvironment* outer) override {
    const FeedScope scope(paths_);
    return function_->Run(std::move(arguments), outer);
  }

 private:
  const Ref<FunctionInstance> function_;
  const Ref<FedPaths> paths_ = MakeRef<FedPaths>();
};

std::vector<std::string_view> PartsOf(std::string_view path) {
  std::vector<std::string_view> parts;
  while (!path.empty()) {
    const std::string_view part = path.substr(0, path.find('/'));
    if (!part.empty() && part != ".") parts.push_back(part);
    path.remove_prefix(std::min(path.size(), part.size() + 1));
  }
  return parts;
}

// Whether what follows a permitted start could lead out again, as a path, a pattern or a URL.
bool MayEscape(std::string_view rest, bool is_url) {
  if (rest.find('\0') != rest.npos) return true;
  for (const char* trick : {"::", "%2e", "%2E", "%2f", "%2F", "\\"}) {
    if (is_url && rest.find(trick) != rest.npos) return true;
  }
  const std::vector<std::string_view> parts = PartsOf(rest);
  return std::any_of(parts.begin(), parts.end(), [](std::string_view part) {
    return fnmatch(std::string(part).c_str(), "..", FNM_PERIOD) == 0;
  });
}

// Links and ".." are left as they are: a folder may have those in its name, but not after it.
std::string Normalized(std::string_view path) {
  constexpr std::string_view kLocal = "file://";
  if (path.starts_with(kLocal)) path.remove_prefix(kLocal.size());
  const size_t root = fs::RootLength(path);
  if (root == 0) {
    char directory[PATH_MAX];
    if (!getcwd(directory, sizeof directory) || directory[0] != '/') return std::string(path);
    return Normalized(StrCat(static_cast<const char*>(directory), '/', path));
  }
  return StrCat(path.substr(0, root), StrJoin(PartsOf(path.substr(root)), "/"));
}

// `path` is normalized. A file that is named after `start`, as a checkpoint's are, counts too.
bool IsWithin(std::string_view path, std::string_view start, std::string_view separators) {
  if (start.empty()) return false;
  const std::string base = Normalized(start);
  if (!path.starts_with(base)) return false;
  if (base == "/") return true;
  const std::string_view rest = path.substr(base.size());
  const bool is_at_boundary =
      rest.empty() || base.ends_with('/') || separators.find(rest[0]) != separators.npos;
  return is_at_boundary && !MayEscape(rest, !fs::SchemeOf(path).empty());
}

bool IsFed(std::string_view given, std::string_view path) {
  const auto opens = [&](std::string_view text) {
    if (text == given) return true;
    // A "/" or a "." is more likely a word of some text than a grant of all that lies below.
    const size_t last = text.find_last_not_of("/.");
    if (last == text.npos || last < fs::RootLength(text)) return false;
    // Nearly all strings fail this test, which is far quicker than the next.
    const std::string_view name = text.substr(0, last + 1);
    if (path.find(name.substr(name.rfind('/') + 1)) == path.npos) return false;
    return IsWithin(path, text, "/._-");
  };
  for (const FedPaths* fed = current_paths; fed; fed = fed->outer.get()) {
    for (const Tensor& strings : fed->strings) {
      for (const TString& text : strings.span<TString>()) {
        if (opens(text.view())) return true;
      }
    }
  }
  return false;
}

// The list is separated by colons, other than those of "scheme://".
bool IsAllowedByEnvironment(std::string_view path) {
  const char* setting = std::getenv("TFCORE_ALLOWED_PATHS");
  for (std::string_view rest = setting ? setting : ""; !rest.empty();) {
    const std::string_view item = rest.substr(0, rest.find(':', fs::RootLength(rest)));
    if (IsWithin(path, item, "/")) return true;
    rest.remove_prefix(std::min(rest.size(), item.size() + 1));
  }
  return false;
}

}  // namespace

bool NeedsConfinement(std::string_view op) {
  constexpr std::string_view kOps[] = {
      "InitializeTableFromTextFile",
      "InitializeTableFromTextFileV2",
      "MatchingFiles",
      "MergeV2Checkpoints",
      "PrintV2",
      "ReadFile",
      "Restore",
      "RestoreSlice",
      "RestoreV2",
      "Save",
      "SaveSlices",
      "SaveV2",
      "WriteFile",
  };
  return op.find("Dataset") != op.npos || std::binary_search(std::begin(kOps), std::end(kOps), op);
}

std::string AnchoredPath(std::string_view path) { return path.empty() ? "" : Normalized(path); }

void RequireAccess(const NodeSpec& node, std::string_view path, Access access) {
  if (!node.attrs.Has(kConfinementAttr)) return;
  const std::vector<std::string> places = node.attrs.GetStrings(kConfinementAttr);
  const std::string normal = Normalized(path);
  for (size_t i = access == Access::kRead ? 0 : 1; i < places.size(); ++i) {
    if (IsWithin(normal, places[i], "/")) return;
  }
  if (IsFed(path, normal) || IsAllowedByEnvironment(normal)) return;
  Fail(Code::kPermissionDenied, "a loaded model may not ",
       access == Access::kRead ? "read" : "write", " '", path,
       "': it reads only its own folder, and otherwise uses only paths that it is fed. If you "
       "trust it, name the file or its folder in `allowed_paths` when loading, or in "
       "TFCORE_ALLOWED_PATHS");
}

FeedScope::FeedScope(std::span<const Tensor> arguments, std::span<const Tensor> captures)
    : outer_(current_paths) {
  if (outer_ && outer_->is_closed) return;
  auto paths = MakeRef<FedPaths>();
  paths->outer = Ref<const FedPaths>::Share(outer_);
  for (const std::span<const Tensor> tensors : {arguments, captures}) {
    for (const Tensor& tensor : tensors) {
      const bool is_text = tensor.dtype() == DType::kString && !tensor.device();
      if (is_text && !dynamic_cast<const ModelBuffer*>(tensor.buffer().get())) {
        paths->strings.push_back(tensor);
      }
    }
  }
  current_paths = paths.get();
  paths_ = std::move(paths);
}

FeedScope::FeedScope(Ref<const FedPaths> paths) : paths_(std::move(paths)), outer_(current_paths) {
  current_paths = paths_.get();
}

FeedScope::~FeedScope() { current_paths = outer_; }

Tensor AsModelData(const Tensor& value) {
  if (value.dtype() != DType::kString) return value;
  return {DType::kString, value.shape(), MakeRef<ModelBuffer>(value)};
}

Ref<FunctionInstance> KeepConfined(const NodeSpec& node, Ref<FunctionInstance> function) {
  if (!node.attrs.Has(kConfinementAttr)) return function;
  return MakeRef<ConfinedFunction>(std::move(function));
}

}  // namespace tfcore
