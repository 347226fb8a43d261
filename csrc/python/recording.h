// Tells the open tapes and accumulators of an op that has run. Nodes of graphs, and functions with
// a gradient of their own, are recorded by tfcore/_autodiff/history.py. No pybind11.
#pragma once

#include "python/support.h"

namespace tfcore::python {

void BindRecording(PyObject* module);

// `op` is a name and `attrs` a dict of encoded values. The two lists hold eager tensors.
void RecordOp(PyObject* recorders, PyObject* op, PyObject* inputs, PyObject* attrs,
              PyObject* outputs);

// What Python code has registered as the op's gradient: a function, None, or else null. Borrowed.
PyObject* PythonRuleOf(PyObject* op);

}  // namespace tfcore::python
