// Gradient rules, as the tape calls them. No pybind11.
#pragma once

#include "python/support.h"

namespace tfcore::python {

void BindGradients(PyObject* module);

}  // namespace tfcore::python
