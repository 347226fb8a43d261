#include "python/tensor_type.h"

#include <cstring>
#include <new>

#include "base/thread_pool.h"
#include "python/exchange.h"
#include "python/operators.h"
#include "python/values.h"
#include "runtime/device_scope.h"

namespace tfcore::python {
namespace {

struct TensorObject {
  PyObject ob_base;
  TensorHandle handle;
};

// These live as long as the process.
PyTypeObject* value_type = nullptr;
PyTypeObject* eager_class = nullptr;
PyObject* operand_class = nullptr;

TensorHandle& HandleIn(PyObject* self) { return reinterpret_cast<TensorObject*>(self)->handle; }

// The memory of a C-contiguous array, whatever its dtype.
class ArrayMemory {
 public:
  ArrayMemory(PyObject* array, int flags) {
    if (PyObject_GetBuffer(array, &view_, flags | PyBUF_C_CONTIGUOUS) != 0) throw PythonError();
  }
  ArrayMemory(const ArrayMemory&) = delete;
  ArrayMemory& operator=(const ArrayMemory&) = delete;
  ~ArrayMemory() { PyBuffer_Release(&view_); }

  // Throws unless the array can hold exactly the tensor's elements.
  void* DataMatching(const Tensor& tensor) const {
    TFC_REQUIRE(kPlainTypes.Has(tensor.dtype()), "a NumPy array cannot hold a tensor of dtype ",
                tensor.dtype());
    TFC_REQUIRE(static_cast<size_t>(view_.len) == tensor.byte_size(), "an array of ", view_.len,
                " bytes does not match a tensor ", tensor);
    return view_.buf;
  }

 private:
  Py_buffer view_{};
};

void CopyBytes(void* to, const void* from, size_t bytes) {
  constexpr size_t kBytesWorthReleasingGil = size_t{1} << 18;
  if (bytes < kBytesWorthReleasingGil) {
    if (bytes > 0) std::memcpy(to, from, bytes);
    return;
  }
  const WithoutGil released;
  ParallelFor(static_cast<int64_t>(bytes), 1.0 / 8, [&](int64_t begin, int64_t end) {
    std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin,
                end - begin);
  });
}

void Dealloc(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  HandleIn(self).~TensorHandle();
  type->tp_free(self);
  Py_DECREF(type);
}

PyObject* RefuseNew(PyTypeObject*, PyObject*, PyObject*) {
  PyErr_SetString(PyExc_TypeError, "make tensors with tf.constant or tf.convert_to_tensor");
  return nullptr;
}

PyObject* GetDTypeNumber(PyObject* self, void*) {
  return PyLong_FromLong(static_cast<int>(HandleIn(self).dtype()));
}

PyObject* GetDims(PyObject* self, void*) {
  return Guarded([&] { return ShapeToPython(HandleIn(self).Get().shape()); });
}

PyObject* CopyTo(PyObject* self, PyObject* array) {
  return Guarded([&] {
    const Tensor tensor = HandleIn(self).Get().ToHost();
    const ArrayMemory memory(array, PyBUF_WRITABLE);
    CopyBytes(memory.DataMatching(tensor), tensor.data(), tensor.byte_size());
    return Owned::Share(Py_None);
  });
}

PyObject* Strings(PyObject* self, PyObject*) {
  return Guarded([&] {
    const Tensor& tensor = HandleIn(self).Get();
    TFC_REQUIRE(tensor.dtype() == DType::kString, "a tensor ", tensor, " holds no strings");
    Owned list(PyList_New(tensor.size()));
    Py_ssize_t position = 0;
    for (const TString& text : tensor.span<TString>()) {
      PyList_SET_ITEM(list.get(), position++, NewBytes(text).Leak());
    }
    return list;
  });
}

PyObject* Reshaped(PyObject* self, PyObject* dims) {
  return Guarded([&] { return WrapTensor(HandleIn(self).Get().Reshaped(ShapeFromPython(dims))); });
}

PyObject* TensorFromArray(PyObject*, PyObject* arguments) {
  return Guarded([&] {
    PyObject* array = nullptr;
    PyObject* dims = nullptr;
    int dtype = 0;
    if (!PyArg_ParseTuple(arguments, "OOi", &array, &dims, &dtype)) throw PythonError();
    const ArrayMemory memory(array, PyBUF_SIMPLE);
    Tensor tensor(DTypeFromNumber(dtype), ShapeFromPython(dims));
    CopyBytes(tensor.data(), memory.DataMatching(tensor), tensor.byte_size());
    return WrapTensor(PlaceOperand(std::move(tensor)));
  });
}

PyObject* TensorFromStrings(PyObject*, PyObject* arguments) {
  return Guarded([&] {
    PyObject* strings = nullptr;
    PyObject* dims = nullptr;
    if (!PyArg_ParseTuple(arguments, "OO", &strings, &dims)) throw PythonError();
    Tensor tensor(DType::kString, ShapeFromPython(dims));
    const Items items(strings);
    TFC_REQUIRE(items.size() == tensor.size(), items.size(), " strings cannot fill ", tensor);
    auto* out = tensor.data<TString>();
    for (PyObject* item : items) *out++ = BytesOf(item);
    return WrapTensor(std::move(tensor));
  });
}

// The package imports its tensor classes on first use, and they then call SetTensorClasses.
void LoadTensorClasses() {
  if (operand_class) return;
  const Owned module(PyImport_ImportModule("tfcore._tensor"));
  if (!operand_class) Raise(PyExc_RuntimeError, "tfcore has not finished importing");
}

PyObject* SetTensorClasses(PyObject*, PyObject* arguments) {
  return Guarded([&] {
    PyTypeObject* eager = nullptr;
    PyObject* operand = nullptr;
    if (!PyArg_ParseTuple(arguments, "O!O", &PyType_Type, &eager, &operand)) throw PythonError();
    if (!PyType_IsSubtype(eager, value_type))
      Raise(PyExc_TypeError, "expected a TensorValue class");
    Py_INCREF(eager);
    eager_class = eager;
    operand_class = Py_NewRef(operand);
    return Owned::Share(Py_None);
  });
}

PyGetSetDef properties[] = {
    {"_dtype_number", GetDTypeNumber},
    {"_dims", GetDims},
    {},
};

PyMethodDef methods[] = {
    {"_copy_to", CopyTo, METH_O},
    {"_strings", Strings, METH_NOARGS},
    {"_reshaped", Reshaped, METH_O},
    {},
};

PyMethodDef functions[] = {
    {"tensor_from_array", TensorFromArray, METH_VARARGS},
    {"tensor_from_strings", TensorFromStrings, METH_VARARGS},
    {"set_tensor_classes", SetTensorClasses, METH_VARARGS},
    {},
};

}  // namespace

void BindTensor(PyObject* module) {
  std::vector<PyType_Slot> slots = OperatorSlots();
  AddBufferSlots(slots);
  slots.push_back({Py_tp_new, reinterpret_cast<void*>(RefuseNew)});
  slots.push_back({Py_tp_dealloc, reinterpret_cast<void*>(Dealloc)});
  slots.push_back({Py_tp_getset, properties});
  slots.push_back({Py_tp_methods, methods});
  slots.push_back({});
  PyType_Spec spec{"tfcore._core.TensorValue", sizeof(TensorObject), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots.data()};
  value_type = reinterpret_cast<PyTypeObject*>(Owned(PyType_FromSpec(&spec)).Leak());
  eager_class = value_type;
  if (PyModule_AddType(module, value_type) != 0 || PyModule_AddFunctions(module, functions) != 0) {
    throw PythonError();
  }
}

const TensorHandle* HandleOf(PyObject* object) {
  const bool is_tensor = Py_IS_TYPE(object, eager_class) || PyObject_TypeCheck(object, value_type);
  return is_tensor ? &HandleIn(object) : nullptr;
}

const Tensor& TensorOf(PyObject* object) {
  const TensorHandle* handle = HandleOf(object);
  if (!handle) {
    Raise(PyExc_TypeError, StrCat("expected an eager tensor, not ", Py_TYPE(object)->tp_name));
  }
  return handle->Get();
}

Owned WrapTensor(Tensor tensor) {
  if (!tensor.valid()) Fail(Code::kInternal, "a result has no value");
  LoadTensorClasses();
  Owned object(eager_class->tp_alloc(eager_class, 0));
  new (&HandleIn(object.get())) TensorHandle(std::move(tensor));
  return object;
}

PyObject* OperandClass() {
  LoadTensorClasses();
  return operand_class;
}

}  // namespace tfcore::python
