#pragma once

#include "core/shape.h"

namespace tfcore {

// Throws unless `updates` is a scalar, or has a row of the variable for each index.
void CheckRowUpdates(const Shape& variable, const Shape& indices, const Shape& updates);

}  // namespace tfcore
