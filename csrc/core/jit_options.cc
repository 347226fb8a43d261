#include "core/jit_options.h"

#include "base/mutex.h"
#include "core/device_registry.h"

namespace tfcore {
namespace {

Mutex mutex;
JitOptions options;

}  // namespace

JitOptions GetJitOptions() {
  const Lock lock(mutex);
  return options;
}

JitOptions ChangeJitOptions(FunctionRef<void(JitOptions&)> change) {
  const Lock lock(mutex);
  const JitOptions before = options;
  change(options);
  NoteSettingsChange();
  return before;
}

}  // namespace tfcore
