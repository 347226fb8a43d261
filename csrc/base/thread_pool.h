// The process-wide pool that kernels split their work over. Threads start on first use.
//
// The caller always takes part. While the pool serves one call, others (nested ones included) run
// on their own thread alone, so a result must depend only on how the work is split, never on which
// thread runs a piece. The first exception that a piece throws is rethrown to the caller.
#pragma once

#include <cstdint>

#include "base/function_ref.h"

namespace tfcore {

// The most threads that one call uses, the caller's included: TFCORE_NUM_THREADS if that is set,
// or else the CPUs available to the process, capped by OMP_NUM_THREADS.
int NumThreads();
// Overrides the above; 0 restores it.
void SetNumThreads(int count);

// Runs task(0) ... task(count - 1). Threads claim tasks one at a time, each starting with its own
// contiguous share, so that consecutive calls tend to leave the same data with the same core.
void ParallelTasks(int64_t count, FunctionRef<void(int64_t task)> task);

// Covers [0, count) with ranges. `cost` is a rough number of CPU cycles per item; work too small to
// repay waking a thread runs inline as one range.
void ParallelFor(int64_t count, double cost, FunctionRef<void(int64_t begin, int64_t end)> body);

}  // namespace tfcore
