// Gradient rules, as the tape calls them. No pybind11.
#pragma once

#include "python/support.h"

namespace tfcore::python {

void BindGradients(PyObject* module);

// `_core.run_gradient`, which _core.pyi describes.
Owned RunGradient(std::string_view op, PyObject* attrs, PyObject* inputs, PyObject* outputs,
                  PyObject* gradients, PyObject* wanted, PyObject* bridge);

}  // namespace tfcore::python
