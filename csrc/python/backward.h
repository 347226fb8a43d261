// Reverse mode: the walk over steps, from targets back to sources. No pybind11.
#pragma once

#include "python/support.h"

namespace tfcore::python {

void BindBackward(PyObject* module);

}  // namespace tfcore::python
