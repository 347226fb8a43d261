#include "core/device_registry.h"

#include <algorithm>

#include "base/logging.h"
#include "base/mutex.h"
#include "base/platform/platform.h"

namespace tfcore {
namespace {

struct Absence {
  std::string type, reason;
  Absence* next;
  std::atomic<bool> was_told{false};
};

// The list only grows, so it is read without a lock, also after a fork.
std::atomic<Absence*> absences{nullptr};

Absence* FindAbsence(std::string_view type) {
  Absence* absence = absences;
  while (absence && absence->type != type) absence = absence->next;
  return absence;
}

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

void RegisterAbsence(std::string type, std::string reason) {
  Lock lock(TheRegistry().mutex);
  absences = new Absence{std::move(type), std::move(reason), absences};
  NoteSettingsChange();
}

bool HasAbsences() { return absences != nullptr; }

std::string WhyAbsent(std::string_view type) {
  const Absence* absence = FindAbsence(type);
  return absence ? StrCat("there is no ", type, " device: ", absence->reason) : "";
}

void WarnIfAbsent(std::string_view type) {
  Absence* absence = FindAbsence(type);
  if (!absence || absence->was_told.exchange(true)) return;
  Warn(StrCat("what asks for ", type, " runs elsewhere, since ", WhyAbsent(type)));
}

bool AcceleratorsAreLost() { return are_lost.load(std::memory_order_relaxed); }

uint64_t SettingsVersion() { return settings_version.load(std::memory_order_acquire); }

void NoteSettingsChange() { ++settings_version; }

}  // namespace tfcore
