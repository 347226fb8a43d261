#pragma once

#include <string_view>

#include "base/function_ref.h"
#include "core/object.h"

namespace tfcore {

// Resources that nodes find by name. Each session has its own; eager ops share another.
// A handle is a counted reference, so a resource that needs no name need not be here at all.
class ResourceManager : public RefCounted {
 public:
  ResourceManager();

  // `create` runs under the manager's lock. The empty container is the default one.
  Ref<Object> FindOrCreate(std::string_view container, std::string_view name,
                           FunctionRef<Ref<Object>()> create);

 private:
  ~ResourceManager() override;
  struct State;
  State* state_;
};

// The `shared_name` that asks for a resource of its own on every run.
inline constexpr std::string_view kAnonymousName = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

}  // namespace tfcore
