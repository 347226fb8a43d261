#include "core/resources.h"

#include <map>
#include <string>

#include "base/mutex.h"

namespace tfcore {

struct ResourceManager::State {
  Mutex mutex;
  std::map<std::pair<std::string, std::string>, Ref<Object>> objects;
};

ResourceManager::ResourceManager() : state_(new State) {}

ResourceManager::~ResourceManager() { delete state_; }

Ref<Object> ResourceManager::FindOrCreate(std::string_view container, std::string_view name,
                                          FunctionRef<Ref<Object>()> create) {
  Lock lock(state_->mutex);
  Ref<Object>& object =
      state_
          ->objects[{std::string(container.empty() ? "localhost" : container), std::string(name)}];
  if (!object) object = create();
  return object;
}

}  // namespace tfcore
