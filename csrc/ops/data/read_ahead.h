// Working ahead of the consumer, on threads of its own: prefetching, and parallel maps.
#pragma once

#include "ops/data/dataset.h"

namespace tfcore::data {

struct ReadAheadPlan {
  int64_t capacity = 1;  // elements that are ready or under way
  int64_t threads = 1;
  Function function;  // applied to each element, if there is one
  bool keeps_order = true;
  bool starts_at_once = false;  // and not at the first request
};

// Failures arrive in the place of their elements. Dropping the cursor cancels the work, and does
// not wait for it. With a limit of one thread, the consumer does the work when it asks.
Ref<Cursor> ReadAhead(Ref<Cursor> input, const ReadAheadPlan& plan);

// The number of threads for an input such as `num_parallel_calls`.
int64_t InputParallelism(const KernelContext& ctx, const char* name);

}  // namespace tfcore::data
