#include "base/interrupt.h"

#include <atomic>

#include "base/platform/fork.h"

namespace tfcore {
namespace {

std::atomic<void (*)()> interrupt_check{nullptr};

}  // namespace

void SetInterruptCheck(void (*check)()) { interrupt_check.store(check); }

void CheckInterrupt() {
  platform::YieldToFork();
  if (const auto check = interrupt_check.load()) check();
}

}  // namespace tfcore
