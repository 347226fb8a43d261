#include "python/step.h"

#include <structmember.h>

#include <algorithm>
#include <cstddef>

namespace tfcore::python {
namespace {

// All of this file's state is guarded by the GIL, and lives as long as the process.
PyTypeObject* step_type = nullptr;
int64_t steps_made = 0;

constexpr PyObject* StepObject::* kFields[] = {
    &StepObject::op,       &StepObject::sources, &StepObject::tapes,  &StepObject::operation,
    &StepObject::backward, &StepObject::attrs,   &StepObject::inputs, &StepObject::outputs};

StepObject& Cast(PyObject* self) { return *reinterpret_cast<StepObject*>(self); }

PyObject* New(PyTypeObject*, PyObject* arguments, PyObject*) {
  return Guarded([&] {
    const Owned nothing(PyTuple_New(0)), nameless = NewStr("");
    PyObject *op = nameless.get(), *sources = nothing.get();
    if (!PyArg_ParseTuple(arguments, "|UO", &op, &sources)) throw PythonError();
    return NewStep(op, sources);
  });
}

int Traverse(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  for (const auto field : kFields) Py_VISIT(Cast(self).*field);
  return 0;
}

int Clear(PyObject* self) {
  for (const auto field : kFields) Replace(Cast(self).*field, Py_None);
  return 0;
}

// A long chain of steps does not overflow the stack: the lists and tuples between them defer it.
void Dealloc(PyObject* self) {
  PyObject_GC_UnTrack(self);
  if (Cast(self).weak_references) PyObject_ClearWeakRefs(self);
  for (const auto field : kFields) Py_XDECREF(Cast(self).*field);
  step_type->tp_free(self);
  Py_DECREF(step_type);
}

PyObject* Unmark(PyObject* self, PyObject* tape) {
  return Guarded([&] {
    Cast(self).Unmark(tape);
    return Owned::Share(Py_None);
  });
}

PyObject* ForgetIfUnused(PyObject* self, PyObject*) {
  return Guarded([&] {
    Cast(self).ForgetIfUnused();
    return Owned::Share(Py_None);
  });
}

PyMemberDef members[] = {
    {"op", T_OBJECT_EX, offsetof(StepObject, op), READONLY},
    {"sources", T_OBJECT_EX, offsetof(StepObject, sources), READONLY},
    {"tapes", T_OBJECT_EX, offsetof(StepObject, tapes)},
    {"operation", T_OBJECT_EX, offsetof(StepObject, operation)},
    {"backward", T_OBJECT_EX, offsetof(StepObject, backward)},
    {"attrs", T_OBJECT_EX, offsetof(StepObject, attrs), READONLY},
    {"inputs", T_OBJECT_EX, offsetof(StepObject, inputs), READONLY},
    {"outputs", T_OBJECT_EX, offsetof(StepObject, outputs)},
    {"__weaklistoffset__", T_PYSSIZET, offsetof(StepObject, weak_references), READONLY},
    {},
};

PyMethodDef methods[] = {
    {"unmark", Unmark, METH_O},
    {"forget_if_unused", ForgetIfUnused, METH_NOARGS},
    {},
};

}  // namespace

bool StepObject::IsMarkedBy(PyObject* tape) const {
  const Items marks(tapes);
  return std::find(marks.begin(), marks.end(), tape) != marks.end();
}

void StepObject::Unmark(PyObject* tape) {
  const Items marks(tapes);
  const Owned others(PyTuple_New(marks.size() - std::count(marks.begin(), marks.end(), tape)));
  Py_ssize_t position = 0;
  for (PyObject* mark : marks) {
    if (mark != tape) PyTuple_SET_ITEM(others.get(), position++, Py_NewRef(mark));
  }
  Replace(tapes, others.get());
  ForgetIfUnused();
}

void StepObject::ForgetIfUnused() {
  if (Items(tapes).size() > 0 || operation != Py_None) return;
  const Owned nothing(PyTuple_New(0));
  for (PyObject** field : {&sources, &inputs, &outputs}) Replace(*field, nothing.get());
  Replace(backward, Py_None);
}

void BindStep(PyObject* module) {
  PyType_Slot slots[] = {
      {Py_tp_new, reinterpret_cast<void*>(New)},
      {Py_tp_traverse, reinterpret_cast<void*>(Traverse)},
      {Py_tp_clear, reinterpret_cast<void*>(Clear)},
      {Py_tp_dealloc, reinterpret_cast<void*>(Dealloc)},
      {Py_tp_members, members},
      {Py_tp_methods, methods},
      {},
  };
  PyType_Spec spec{"tfcore._core.Step", sizeof(StepObject), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC, slots};
  step_type = reinterpret_cast<PyTypeObject*>(Owned(PyType_FromSpec(&spec)).Leak());
  if (PyModule_AddType(module, step_type) != 0) throw PythonError();
}

Owned NewStep(PyObject* op, PyObject* sources) {
  const Owned nothing(PyTuple_New(0));
  Owned object(step_type->tp_alloc(step_type, 0));
  StepObject& step = Cast(object.get());
  step.op = Py_NewRef(op);
  step.sources = Py_NewRef(sources);
  for (PyObject** field : {&step.tapes, &step.inputs, &step.outputs}) {
    *field = Py_NewRef(nothing.get());
  }
  for (PyObject** field : {&step.operation, &step.backward, &step.attrs}) {
    *field = Py_NewRef(Py_None);
  }
  step.time = steps_made++;
  return object;
}

StepObject& AsStep(PyObject* object) {
  if (!Py_IS_TYPE(object, step_type)) Raise(PyExc_TypeError, "expected a step");
  return Cast(object);
}

StepObject& StepOf(PyObject* source) {
  if (!PyTuple_Check(source) || PyTuple_GET_SIZE(source) != 2) {
    Raise(PyExc_TypeError, "expected a step and a position");
  }
  return AsStep(PyTuple_GET_ITEM(source, 0));
}

Owned NewSource(StepObject& step, Py_ssize_t position) {
  return Owned(PyTuple_Pack(2, step.object(), Owned(PyLong_FromSsize_t(position)).get()));
}

void Replace(PyObject*& field, PyObject* value) {
  Py_XDECREF(std::exchange(field, Py_NewRef(value)));
}

}  // namespace tfcore::python
