// `_core.Step`: one op that ran or joined a graph, as tfcore/_autodiff/history.py describes it.
// A "source" is a tuple of a step and the position of one of its outputs. No pybind11.
#pragma once

#include "python/support.h"

namespace tfcore::python {

// _core.pyi says what the objects are. None of them is null.
struct StepObject {
  PyObject* object() { return &ob_base; }
  bool IsMarkedBy(PyObject* tape) const;
  void Unmark(PyObject* tape);
  // Lets go of the values that it keeps, unless a tape or a graph still needs them.
  void ForgetIfUnused();

  PyObject ob_base;
  PyObject* op;
  PyObject* sources;
  PyObject* tapes;
  PyObject* operation;
  PyObject* backward;
  PyObject* attrs;
  PyObject* inputs;
  PyObject* outputs;
  PyObject* weak_references;  // may be null
  int64_t time;               // later steps have greater ones
};

void BindStep(PyObject* module);

Owned NewStep(PyObject* op, PyObject* sources);
// These raise TypeError for anything but a step, and a source.
StepObject& AsStep(PyObject* object);
StepObject& StepOf(PyObject* source);
Owned NewSource(StepObject& step, Py_ssize_t position);

// Stores a new reference in one of a step's fields.
void Replace(PyObject*& field, PyObject* value);

}  // namespace tfcore::python
