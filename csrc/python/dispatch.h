// The short way from a Python call to a kernel. tfcore/_apply.py says how it is used.
#pragma once

#include "python/support.h"

namespace tfcore::python {

// The name of a capsule that points to a PreparedOp.
inline constexpr const char* kPreparedOpCapsule = "tfcore.PreparedOp";

void BindDispatch(PyObject* module);

}  // namespace tfcore::python
