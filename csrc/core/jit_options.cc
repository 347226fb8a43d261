#include "core/jit_options.h"

#include "base/mutex.h"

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
  return before;
}

}  // namespace tfcore
