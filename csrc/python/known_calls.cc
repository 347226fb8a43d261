#include "python/known_calls.h"

#include <bit>

#include "python/operators.h"
#include "python/tensor_type.h"
#include "runtime/callable.h"

namespace tfcore::python {
namespace {

constexpr const char* kCapsuleName = "tfcore.Callable";
constexpr int kDeepestNest = 8;

// The tensors of a call, and bytes that are the same for calls that one trace serves alike.
class Arguments {
 public:
  // False for what only the general path understands.
  bool Add(PyObject* value, int depth = 0) {
    if (HandleOf(value)) {
      const Tensor& tensor = tensors.emplace_back(TensorOf(value));
      Put('t', static_cast<int64_t>(tensor.dtype()));
      for (const int64_t dim : tensor.shape()) Put('d', dim);
      return true;
    }
    if (value == Py_None || PyBool_Check(value)) {
      Put(value == Py_None ? 'n' : 'b', value == Py_True ? 1 : 0);
      return true;
    }
    if (PyLong_CheckExact(value)) {
      int overflow = 0;
      Put('i', PyLong_AsLongLongAndOverflow(value, &overflow));
      return overflow == 0;
    }
    if (PyFloat_CheckExact(value)) {
      Put('f', std::bit_cast<int64_t>(PyFloat_AS_DOUBLE(value)));
      return true;
    }
    if (depth == kDeepestNest || !(PyTuple_CheckExact(value) || PyList_CheckExact(value))) {
      return false;
    }
    const Items items(value);
    Put(PyTuple_CheckExact(value) ? '(' : '[', items.size());
    for (PyObject* item : items) {
      if (!Add(item, depth + 1)) return false;
    }
    return true;
  }

  std::string key;
  std::vector<Tensor> tensors;

 private:
  void Put(char kind, int64_t number) {
    key += kind;
    key.append(reinterpret_cast<const char*>(&number), sizeof(number));
  }
};

PyObject* CallKey(PyObject*, PyObject* args) {
  return Guarded([&] {
    Arguments arguments;
    return arguments.Add(args) ? NewBytes(arguments.key) : Owned::Share(Py_None);
  });
}

// `entry` is (capsule, what packs the results or None for one tensor, the callable).
Owned Run(PyObject* entry, std::vector<Tensor> tensors) {
  PyObject* capsule = PyTuple_GetItem(entry, 0);
  PyObject* pack = capsule ? PyTuple_GetItem(entry, 1) : nullptr;
  auto* callable =
      pack ? static_cast<Callable*>(PyCapsule_GetPointer(capsule, kCapsuleName)) : nullptr;
  if (!callable) throw PythonError();
  {
    const WithoutGil released;
    tensors = callable->Run(std::move(tensors));
  }
  if (pack == Py_None) return WrapTensor(std::move(tensors.at(0)));
  const Owned results(PyList_New(std::ssize(tensors)));
  for (Py_ssize_t i = 0; i < std::ssize(tensors); ++i) {
    PyList_SET_ITEM(results.get(), i, WrapTensor(std::move(tensors[i])).Leak());
  }
  return Owned(PyObject_CallOneArg(pack, results.get()));
}

PyObject* CallKnown(PyObject*, PyObject* const* args, Py_ssize_t count) {
  return Guarded([&] {
    if (count != 2 || !PyDict_Check(args[0])) Raise(PyExc_TypeError, "expected a dict and a tuple");
    Arguments arguments;
    if (AreOperatorsDiverted() || !arguments.Add(args[1])) return Owned::Share(Py_NotImplemented);
    PyObject* entry = PyDict_GetItem(args[0], NewBytes(arguments.key).get());
    if (!entry) return Owned::Share(Py_NotImplemented);
    // Another thread may clear the dict during the run.
    return Run(Owned::Share(entry).get(), std::move(arguments.tensors));
  });
}

PyMethodDef functions[] = {
    {"call_key", CallKey, METH_O},
    {"call_known", reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(CallKnown)),
     METH_FASTCALL},
    {},
};

}  // namespace

void BindKnownCalls(PyObject* module) {
  if (PyModule_AddFunctions(module, functions) != 0) throw PythonError();
}

Owned CapsuleOf(Callable& callable) {
  return Owned(PyCapsule_New(&callable, kCapsuleName, nullptr));
}

}  // namespace tfcore::python
