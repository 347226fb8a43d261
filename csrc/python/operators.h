// The operators of eager tensors. The common cases run here, from a table of prepared ops. All
// others, errors in types included, go to the methods of the Python class `Operand`.
#pragma once

#include <vector>

#include "python/support.h"

namespace tfcore::python {

std::vector<PyType_Slot> OperatorSlots();

// Operators bypass the table while the sum of all changes is positive, as it is while any thread
// builds a graph or has a tape open.
void DivertOperators(int change);
bool AreOperatorsDiverted();

}  // namespace tfcore::python
