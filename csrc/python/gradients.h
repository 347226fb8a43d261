// Gradient rules, as the tape calls them. No pybind11.
#pragma once

#include "autodiff/gradient.h"
#include "python/support.h"

namespace tfcore::python {

void BindGradients(PyObject* module);

// The built-in rule or mark of the op with this name, or null.
const GradientRule* BuiltinRuleOf(PyObject* op);

// `_core.run_gradient`, which _core.pyi describes.
Owned RunGradient(std::string_view op, PyObject* attrs, PyObject* inputs, PyObject* outputs,
                  PyObject* gradients, PyObject* wanted, PyObject* bridge);

}  // namespace tfcore::python
