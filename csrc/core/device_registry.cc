#include "core/device_registry.h"

#include <algorithm>

#include "base/mutex.h"
#include "base/platform/platform.h"

namespace tfcore {
namespace {

struct Registry {
  Mutex mutex;
  std::vector<Device*> all, visible;
};

Registry& TheRegistry() {
  static auto* const registry = new Registry;
  return *registry;
}

std::atomic<bool> has_accelerators{false};
std::atomic<uint64_t> settings_version{0};
std::atomic<bool> are_lost{false};

void OnForkInChild() {
  Registry& registry = TheRegistry();
  if (std::any_of(registry.all.begin(), registry.all.end(),
                  [](Device* device) { return device->is_used(); })) {
    are_lost = true;
    registry.visible.clear();
    NoteSettingsChange();
  }
  registry.mutex.unlock();
}

}  // namespace

void RegisterDevice(Device* device) {
  Registry& registry = TheRegistry();
  if (!has_accelerators.exchange(true)) {
    platform::AroundFork([] { TheRegistry().mutex.lock(); }, [] { TheRegistry().mutex.unlock(); },
                         OnForkInChild);
  }
  Lock lock(registry.mutex);
  registry.all.push_back(device);
  registry.visible.push_back(device);
  NoteSettingsChange();
}

bool HasAccelerators() { return has_accelerators.load(std::memory_order_relaxed); }

std::vector<Device*> AllDevices() {
  Lock lock(TheRegistry().mutex);
  return TheRegistry().all;
}

std::vector<Device*> VisibleDevices() {
  Lock lock(TheRegistry().mutex);
  return TheRegistry().visible;
}

void SetVisibleDevices(const std::vector<Device*>& devices) {
  Registry& registry = TheRegistry();
  Lock lock(registry.mutex);
  const auto new_index = [&](const Device* device) {
    const auto position = std::find(devices.begin(), devices.end(), device);
    if (position == devices.end()) return -1;
    return static_cast<int>(std::count_if(devices.begin(), position, [&](const Device* other) {
      return other->type() == device->type();
    }));
  };
  for (const Device* device : registry.visible) {
    if (device->is_used() && new_index(device) != device->index()) {
      Fail(Code::kFailedPrecondition, "the visible devices cannot change now, because ",
           device->name(), " has been used: set them at the start of the program");
    }
  }
  for (Device* device : devices) {
    if (!device->is_used()) device->Renumber(new_index(device));
  }
  registry.visible = devices;
  NoteSettingsChange();
}

bool AcceleratorsAreLost() { return are_lost.load(std::memory_order_relaxed); }

uint64_t SettingsVersion() { return settings_version.load(std::memory_order_acquire); }

void NoteSettingsChange() { ++settings_version; }

}  // namespace tfcore
