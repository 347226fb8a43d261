#include "python/dispatch.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "python/operators.h"
#include "python/recording.h"
#include "python/tensor_type.h"
#include "runtime/device_scope.h"
#include "runtime/eager.h"

namespace tfcore::python {
namespace {

// What `set_dispatch` gives. These live as long as the process.
PyObject* shortcuts = nullptr;
PyObject* general_form = nullptr;
PyObject* eager_recorders = nullptr;
PyTypeObject* dtype_class = nullptr;
PyObject* as_tensor = nullptr;  // the method's name

constexpr Py_ssize_t kMostInputs = 16;

std::span<PyObject* const> ItemsOf(PyObject* list_or_tuple) {
  return {PySequence_Fast_ITEMS(list_or_tuple),
          static_cast<size_t>(PySequence_Fast_GET_SIZE(list_or_tuple))};
}

bool IsSequence(PyObject* value) { return PyTuple_CheckExact(value) || PyList_CheckExact(value); }

// Literals in these ranges get a dtype that does not depend on their value.
bool IsSmallInt(PyObject* value) {
  if (!PyLong_CheckExact(value)) return false;
  int overflow = 0;
  const int64_t number = PyLong_AsLongLongAndOverflow(value, &overflow);
  return overflow == 0 && std::in_range<int32_t>(number);
}

bool IsSmallFloat(PyObject* value) {
  return PyFloat_CheckExact(value) && std::abs(PyFloat_AS_DOUBLE(value)) < 1e38;
}

// All about a call that the general form looks at to choose a kernel and to convert the inputs.
// Each Add is false if the value is of a kind that has no shortcut, or if there is no room.
class Key {
 public:
  bool AddText(PyObject* text) {
    Py_ssize_t size = 0;
    const char* data = PyUnicode_AsUTF8AndSize(text, &size);
    if (!data) PyErr_Clear();
    return data && Add('s', static_cast<uint8_t>(size)) && Append(data, size);
  }

  bool AddAttr(PyObject* value, bool is_item = false) {
    if (value == Py_None) return Add('n');
    if (PyBool_Check(value)) return Add(value == Py_True ? '1' : '0');
    if (IsSmallInt(value)) return Add('i', static_cast<int32_t>(PyLong_AsLong(value)));
    if (PyFloat_CheckExact(value)) return Add('f', PyFloat_AS_DOUBLE(value));
    if (PyUnicode_CheckExact(value)) return AddText(value);
    if (Py_IS_TYPE(value, dtype_class)) return Add('d', value);  // There is one of each, for good.
    if (is_item || !IsSequence(value) || !Add('[')) return false;
    for (PyObject* item : ItemsOf(value)) {
      if (!AddAttr(item, true)) return false;
    }
    return Add(']');
  }

  // Also lists the value, or the tensors of a list, in `inputs`.
  bool AddInput(PyObject* value) {
    if (const TensorHandle* handle = HandleOf(value))
      return Add('T', handle->dtype()) && List(value);
    if (IsSmallInt(value)) return Add('I') && List(value);
    if (IsSmallFloat(value)) return Add('F') && List(value);
    if (!IsSequence(value)) return false;
    const auto items = ItemsOf(value);
    if (std::ssize(items) > kMostInputs) return false;
    const bool holds_tensors = !items.empty() && HandleOf(items[0]);
    if (!Add(holds_tensors ? 'L' : 'V', static_cast<uint8_t>(items.size()))) return false;
    for (PyObject* item : items) {
      if (!(holds_tensors ? HandleOf(item) && AddInput(item) : IsSmallInt(item))) return false;
    }
    return holds_tensors || List(value);
  }

  Owned ToBytes() const { return NewBytes({bytes_, size_}); }
  // Borrowed from the caller's arguments.
  std::span<PyObject* const> inputs() const { return {inputs_, count_}; }

 private:
  bool Append(const void* data, size_t size) {
    if (size > sizeof(bytes_) - size_) return false;
    std::memcpy(bytes_ + size_, data, size);
    size_ += size;
    return true;
  }
  bool Add(char tag) { return Append(&tag, 1); }
  template <typename T>
  bool Add(char tag, T value) {
    return Add(tag) && Append(&value, sizeof(T));
  }
  bool List(PyObject* input) {
    if (count_ == kMostInputs) return false;
    inputs_[count_++] = input;
    return true;
  }

  char bytes_[255];
  size_t size_ = 0;
  PyObject* inputs_[kMostInputs];
  size_t count_ = 0;
};

bool Describe(PyObject* op, PyObject* values, PyObject* attrs, Key& key) {
  if (!PyUnicode_CheckExact(op) || !key.AddText(op)) return false;
  for (PyObject* value : ItemsOf(values)) {
    if (!key.AddInput(value)) return false;
  }
  PyObject *name = nullptr, *value = nullptr;
  for (Py_ssize_t position = 0; PyDict_Next(attrs, &position, &name, &value);) {
    if (!PyUnicode_CheckExact(name) || !key.AddText(name) || !key.AddAttr(value)) return false;
  }
  return true;
}

bool NeedsReading(PyObject* value) {
  return !HandleOf(value) &&
         PyObject_TypeCheck(value, reinterpret_cast<PyTypeObject*>(OperandClass()));
}

// Replaces variables and their like by tensors, as the general form would.
Owned ReadOperands(PyObject* values) {
  const auto items = ItemsOf(values);
  if (std::none_of(items.begin(), items.end(), NeedsReading)) return Owned::Share(values);
  Owned read(PyTuple_New(std::ssize(items)));
  for (Py_ssize_t i = 0; i < std::ssize(items); ++i) {
    PyTuple_SET_ITEM(read.get(), i, ReadOperand(items[i]).Leak());
  }
  return read;
}

// `dtype` is a float or an integer of 32 or 64 bits.
Tensor FromLiteral(PyObject* literal, DType dtype) {
  const bool is_vector = IsSequence(literal);
  const auto items = is_vector ? ItemsOf(literal) : std::span<PyObject* const>(&literal, 1);
  Tensor tensor(dtype, is_vector ? Shape{std::ssize(items)} : Shape{});
  for (size_t i = 0; i < items.size(); ++i) {
    const double value = PyFloat_CheckExact(items[i])
                             ? PyFloat_AS_DOUBLE(items[i])
                             : static_cast<double>(PyLong_AsLong(items[i]));
    if (dtype == DType::kInt32) tensor.data<int32_t>()[i] = static_cast<int32_t>(value);
    if (dtype == DType::kInt64) tensor.data<int64_t>()[i] = static_cast<int64_t>(value);
    if (dtype == DType::kFloat32) tensor.data<float>()[i] = static_cast<float>(value);
    if (dtype == DType::kFloat64) tensor.data<double>()[i] = value;
  }
  return PlaceOperand(std::move(tensor));
}

// A shortcut is a tuple: a capsule of the PreparedOp, the op's name, its encoded attributes, a
// function that makes the result of the outputs or None if it is the only one, and the PreparedOp.
Owned Take(PyObject* shortcut, const Key& key, PyObject* recorders) {
  const auto& op = *static_cast<const PreparedOp*>(
      PyCapsule_GetPointer(PyTuple_GET_ITEM(shortcut, 0), kPreparedOpCapsule));
  const NodeSpec& node = op.node();
  const size_t count = key.inputs().size();
  // This keeps the tensors while other threads run, which may change the lists that they are in.
  const Owned inputs(PyList_New(static_cast<Py_ssize_t>(count)));
  const Tensor* tensors[kMostInputs];
  for (size_t i = 0; i < count; ++i) {
    PyObject* value = key.inputs()[i];
    Owned input =
        HandleOf(value) ? Owned::Share(value) : WrapTensor(FromLiteral(value, node.input_types[i]));
    tensors[i] = &TensorOf(input.get());
    PyList_SET_ITEM(inputs.get(), i, input.Leak());
  }
  const auto run = [&](Tensor* outputs) {
    const WithoutGil released;
    op.Run({tensors, count}, outputs);
  };

  PyObject* group = PyTuple_GET_ITEM(shortcut, 3);
  const bool records = Items(recorders).size() > 0;
  if (!records && group == Py_None) {
    Tensor output;
    run(&output);
    return WrapTensor(std::move(output));
  }
  std::vector<Tensor> values(node.output_types.size());
  run(values.data());
  const Owned outputs(PyList_New(std::ssize(values)));
  for (size_t i = 0; i < values.size(); ++i) {
    PyList_SET_ITEM(outputs.get(), i, WrapTensor(std::move(values[i])).Leak());
  }
  if (records) {
    RecordOp(recorders, PyTuple_GET_ITEM(shortcut, 1), inputs.get(), PyTuple_GET_ITEM(shortcut, 2),
             outputs.get());
  }
  return group == Py_None ? Owned::Share(PyList_GET_ITEM(outputs.get(), 0))
                          : Owned(PyObject_CallOneArg(group, outputs.get()));
}

Owned GoTheLongWay(PyObject* op, PyObject* values, PyObject* attrs, PyObject* name, PyObject* key) {
  PyObject* arguments[] = {op, values, attrs, name, key};
  return Owned(PyObject_Vectorcall(general_form, arguments, std::size(arguments), nullptr));
}

// Takes the op's name, a tuple of inputs, a dict of attributes and the node's name.
PyObject* Dispatch(PyObject*, PyObject* const* arguments, Py_ssize_t count) {
  return Guarded([&] {
    if (count != 4 || !shortcuts || !PyTuple_Check(arguments[1]) || !PyDict_Check(arguments[2])) {
      Raise(PyExc_TypeError, "expected an op, a tuple of inputs, a dict and a name");
    }
    PyObject *op = arguments[0], *values = arguments[1], *attrs = arguments[2];
    const Owned recorders = EagerRecorders();
    if (recorders.get() == Py_None) return GoTheLongWay(op, values, attrs, arguments[3], Py_None);
    return DispatchEagerly(op, values, attrs, recorders.get());
  });
}

// Takes a value and a dtype's number, or 0. Gives None unless the value is a small number, or a
// list of small integers, that plainly fits the dtype.
PyObject* TensorFromLiteral(PyObject*, PyObject* const* arguments, Py_ssize_t count) {
  return Guarded([&] {
    if (count != 2) Raise(PyExc_TypeError, "expected a value and a dtype");
    PyObject* value = arguments[0];
    const auto items = IsSequence(value) ? ItemsOf(value) : std::span<PyObject* const>(&value, 1);
    const bool is_real = IsSmallFloat(value);
    const int64_t number = IntOf(arguments[1]);
    const DType own = is_real ? DType::kFloat32 : DType::kInt32;
    const DType dtype = number == 0 ? own : DTypeFromNumber(number);
    const bool fits = is_real ? kFloatTypes.Has(dtype)
                              : (kFloatTypes | kIndexTypes).Has(dtype) && !items.empty() &&
                                    std::all_of(items.begin(), items.end(), IsSmallInt);
    return fits ? WrapTensor(FromLiteral(value, dtype)) : Owned::Share(Py_None);
  });
}

PyObject* SetDispatch(PyObject*, PyObject* arguments) {
  return Guarded([&] {
    if (!PyArg_ParseTuple(arguments, "O!OOO!", &PyDict_Type, &shortcuts, &general_form,
                          &eager_recorders, &PyType_Type, &dtype_class)) {
      throw PythonError();
    }
    Py_INCREF(arguments);
    return Owned::Share(Py_None);
  });
}

template <typename Function>
PyMethodDef FastCall(const char* name, Function* function) {
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function)),
          METH_FASTCALL};
}

PyMethodDef functions[] = {
    FastCall("dispatch", Dispatch),
    FastCall("tensor_from_literal", TensorFromLiteral),
    {"set_dispatch", SetDispatch, METH_VARARGS},
    {},
};

}  // namespace

Owned EagerRecorders() {
  if (!eager_recorders) Owned(PyImport_ImportModule("tfcore._apply"));
  if (!eager_recorders) Raise(PyExc_RuntimeError, "tfcore has not finished importing");
  return Owned(AreOperatorsDiverted() ? PyObject_CallNoArgs(eager_recorders) : PyTuple_New(0));
}

Owned DispatchEagerly(PyObject* op, PyObject* operands, PyObject* attrs, PyObject* recorders) {
  const Owned values = ReadOperands(operands);
  Key key;
  if (!Describe(op, values.get(), attrs, key)) {
    return GoTheLongWay(op, values.get(), attrs, Py_None, Py_None);
  }
  const Owned bytes = key.ToBytes();
  PyObject* shortcut = PyDict_GetItem(shortcuts, bytes.get());
  if (!shortcut) return GoTheLongWay(op, values.get(), attrs, Py_None, bytes.get());
  return Take(Owned::Share(shortcut).get(), key, recorders);
}

Owned ReadOperand(PyObject* value) {
  return NeedsReading(value) ? CallMethod(value, as_tensor) : Owned::Share(value);
}

void BindDispatch(PyObject* module) {
  as_tensor = Interned("_as_tensor");
  if (PyModule_AddFunctions(module, functions) != 0) throw PythonError();
}

}  // namespace tfcore::python
