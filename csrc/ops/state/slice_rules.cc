#include "ops/state/slice_rules.h"

namespace tfcore {

void CheckRowUpdates(const Shape& variable, const Shape& indices, const Shape& updates) {
  const Shape row = WithRankAtLeast(variable, 1, "the variable").Slice(1);
  if (updates.is_scalar()) return;
  Merge(updates, Shape(indices).Append(row), "the shapes of updates and of the indexed rows");
}

}  // namespace tfcore
