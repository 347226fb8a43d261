#include "python/recording.h"

#include <algorithm>
#include <optional>

#include "autodiff/gradient.h"
#include "python/gradients.h"
#include "python/step.h"
#include "python/tensor_type.h"
#include "python/values.h"

namespace tfcore::python {
namespace {

// These live as long as the process.
PyObject* python_rules = nullptr;
struct {
  PyObject *source, *variable, *graph, *note_variable, *tracks, *add;
} names;

bool IsDifferentiable(PyObject* tensor) {
  return (kInexactTypes | DType::kResource | DType::kVariant).Has(TensorOf(tensor).dtype());
}

struct RuleNeeds {
  bool passes_gradient = true;
  Reads reads = kAll;
};

RuleNeeds NeedsOf(PyObject* op) {
  if (PyObject* registered = PythonRuleOf(op)) return {registered != Py_None};
  const GradientRule* rule = BuiltinRuleOf(op);
  return rule ? RuleNeeds{rule->kind != GradientRule::Kind::kNone, rule->reads} : RuleNeeds{};
}

template <typename Function>
Owned MapToList(const Items& items, Function function) {
  Owned list(PyList_New(0));
  for (PyObject* item : items) AppendItem(list.get(), function(item).get());
  return list;
}

// What is kept of a value that the rule does not read. Small things, such as axes, are kept whole.
Owned Outline(PyObject* object, bool is_output, bool is_read) {
  const Tensor& tensor = TensorOf(object);
  if (!is_read && kInexactTypes.Has(tensor.dtype())) {
    return Owned(
        PyTuple_Pack(2, DTypeToPython(tensor.dtype()).get(), ShapeToPython(tensor.shape()).get()));
  }
  // A step that held its own output would never be freed.
  return is_output ? WrapTensor(tensor) : Owned::Share(object);
}

void NoteVariables(PyObject* recorder, const Items& inputs) {
  for (PyObject* input : inputs) {
    if (TensorOf(input).dtype() != DType::kResource) continue;
    const Owned reference(PyObject_GetAttr(input, names.variable));
    if (reference.get() == Py_None) continue;
    const Owned variable(PyObject_CallNoArgs(reference.get()));
    if (variable.get() != Py_None) CallMethod(recorder, names.note_variable, variable.get());
  }
}

bool TracksAny(PyObject* recorder, const Items& sources) {
  const auto is_marked = [&](PyObject* source) {
    return source != Py_None && StepOf(source).IsMarkedBy(recorder);
  };
  const auto is_tracked = [&](PyObject* source) {
    return source != Py_None && CallMethod(recorder, names.tracks, source).get() == Py_True;
  };
  // A tape tracks what it has marked, which settles most ops with no call into Python.
  return std::any_of(sources.begin(), sources.end(), is_marked) ||
         std::any_of(sources.begin(), sources.end(), is_tracked);
}

Owned SourcesOf(const Items& tensors) {
  return MapToList(tensors, [](PyObject* x) { return Owned(PyObject_GetAttr(x, names.source)); });
}

PyObject* Record(PyObject*, PyObject* arguments) {
  return Guarded([&] {
    PyObject *recorders = nullptr, *op = nullptr, *inputs = nullptr, *attrs = nullptr;
    PyObject* outputs = nullptr;
    if (!PyArg_ParseTuple(arguments, "OUOO!O", &recorders, &op, &inputs, &PyDict_Type, &attrs,
                          &outputs)) {
      throw PythonError();
    }
    RecordOp(recorders, op, inputs, attrs, outputs);
    return Owned::Share(Py_None);
  });
}

PyMethodDef functions[] = {
    {"record_op", Record, METH_VARARGS},
    {},
};

}  // namespace

void BindRecording(PyObject* module) {
  names = {Interned("_source"),       Interned("_variable"), Interned("graph"),
           Interned("note_variable"), Interned("tracks"),    Interned("add")};
  python_rules = Owned(PyDict_New()).Leak();
  if (PyModule_AddObjectRef(module, "python_rules", python_rules) != 0 ||
      PyModule_AddFunctions(module, functions) != 0) {
    throw PythonError();
  }
}

PyObject* PythonRuleOf(PyObject* op) { return PyDict_GetItem(python_rules, op); }

void RecordOp(PyObject* recorders, PyObject* op, PyObject* input_list, PyObject* attrs,
              PyObject* output_list) {
  const Items inputs(input_list), outputs(output_list);
  const RuleNeeds needs = NeedsOf(op);
  if (!needs.passes_gradient || outputs.size() == 0) return;

  const Owned concerned(PyList_New(0));
  std::optional<Owned> sources;
  for (PyObject* recorder : Items(recorders)) {
    if (Owned(PyObject_GetAttr(recorder, names.graph)).get() != Py_None) continue;
    NoteVariables(recorder, inputs);  // which may give a handle its source
    sources.emplace(SourcesOf(inputs));
    if (TracksAny(recorder, Items(sources->get()))) AppendItem(concerned.get(), recorder);
  }
  if (!sources || PyList_GET_SIZE(concerned.get()) == 0) return;
  if (std::none_of(outputs.begin(), outputs.end(), IsDifferentiable)) return;

  const Owned object = NewStep(op, sources->get());
  StepObject& step = AsStep(object.get());
  const auto keep = [&](const Items& tensors, Reads role) {
    const bool is_read = (needs.reads & role) != 0;
    return MapToList(tensors, [&](PyObject* x) { return Outline(x, role == kOutputs, is_read); });
  };
  Replace(step.attrs, attrs);
  Replace(step.inputs, keep(inputs, kInputs).get());
  Replace(step.outputs, keep(outputs, kOutputs).get());
  for (Py_ssize_t i = 0; i < outputs.size(); ++i) {
    if (!IsDifferentiable(outputs[i])) continue;
    if (PyObject_SetAttr(outputs[i], names.source, NewSource(step, i).get()) != 0) {
      throw PythonError();
    }
  }
  for (PyObject* recorder : Items(concerned.get())) {
    CallMethod(recorder, names.add, object.get(), output_list);
  }
  step.ForgetIfUnused();
}

}  // namespace tfcore::python
