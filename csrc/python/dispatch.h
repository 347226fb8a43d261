// The short way from a Python call to a kernel. tfcore/_apply.py says how it is used.
#pragma once

#include "python/support.h"

namespace tfcore::python {

// The name of a capsule that points to a PreparedOp.
inline constexpr const char* kPreparedOpCapsule = "tfcore.PreparedOp";

void BindDispatch(PyObject* module);

// A tuple of this thread's open tapes and accumulators, or None while it builds a graph.
Owned EagerRecorders();
// Runs an op at once, under those recorders. `values` is a tuple, and `attrs` a dict.
Owned DispatchEagerly(PyObject* op, PyObject* values, PyObject* attrs, PyObject* recorders);
// The value of a variable or its like. Anything else is left as it is.
Owned ReadOperand(PyObject* value);

}  // namespace tfcore::python
