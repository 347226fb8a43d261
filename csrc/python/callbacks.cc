#include "python/callbacks.h"

#include <unistd.h>

#include <atomic>
#include <cstdarg>

#include "base/background.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "core/host_function.h"
#include "python/tensor_type.h"

namespace tfcore::python {
namespace {

std::atomic<bool> is_exiting = false;

// Before Python 3.14, a thread that asks for the GIL during shutdown is unwound by force, which is
// fatal in C++ frames. Nothing else comes out of CPython as an exception.
template <typename Call>
auto ParkIfEnded(Call call) noexcept {
  try {
    return call();
  } catch (...) {
    for (;;) pause();
  }
}

// Holds the GIL, and sets aside any exception that is on its way out of this thread.
class Gil {
 public:
  Gil() : state_(ParkIfEnded(PyGILState_Ensure)) { PyErr_Fetch(&type_, &value_, &traceback_); }
  Gil(const Gil&) = delete;
  Gil& operator=(const Gil&) = delete;
  ~Gil() {
    if (type_) PyErr_Restore(type_, value_, traceback_);
    ParkIfEnded([&] { PyGILState_Release(state_); });
  }

 private:
  PyGILState_STATE state_;
  PyObject* type_ = nullptr;
  PyObject* value_ = nullptr;
  PyObject* traceback_ = nullptr;
};

// Clears the exception that is set.
Error DescribeException() {
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  if (traceback) PyException_SetTraceback(value, traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  try {
    const Owned exception(value);
    const Owned module(PyImport_ImportModule("tfcore._callbacks"));
    const Owned pair = CallMethod(module.get(), "describe", "(O)", exception.get());
    return {static_cast<Code>(IntOf(PyTuple_GET_ITEM(pair.get(), 0))),
            std::string(BytesOf(PyTuple_GET_ITEM(pair.get(), 1)))};
  } catch (const PythonError&) {
    PyErr_Clear();
    return {Code::kUnknown, "Python code raised an exception that cannot be described"};
  }
}

std::vector<Tensor> CallPython(const std::string& token, std::span<const Tensor> inputs) {
  std::vector<Tensor> results;
  WithGil([&] {
    const Owned arguments(PyList_New(0));
    for (const Tensor& input : inputs) {
      AppendItem(arguments.get(), WrapTensor(input).get());
    }
    static PyObject* module = nullptr;  // the GIL guards it
    if (!module) module = Owned(PyImport_ImportModule("tfcore._callbacks")).Leak();
    const Owned returned = CallMethod(module, "call", "(OO)", NewStr(token).get(), arguments.get());
    for (PyObject* item : Items(returned.get())) results.push_back(TensorOf(item));
  });
  return results;
}

PyObject* AtExit(PyObject* module, PyObject* /*unused*/) {
  PyObject* thread = PyLong_FromUnsignedLong(PyThread_get_thread_ident());
  const int failed = PyModule_AddObjectRef(module, "exiting_thread", thread);
  Py_XDECREF(thread);
  if (failed != 0) return nullptr;
  is_exiting = true;
  {
    const WithoutGil released;
    StopBackgroundWork();
  }
  Py_RETURN_NONE;
}

}  // namespace

void WithGil(FunctionRef<void()> body) {
  const bool is_python_thread = Py_IsInitialized() && PyGILState_GetThisThreadState();
  if (is_exiting && !is_python_thread) Fail(Code::kCancelled, "Python is exiting");
  const platform::Resting resting;
  const Gil gil;
  try {
    body();
  } catch (const PythonError&) {
    if (is_python_thread && !PyErr_ExceptionMatches(PyExc_Exception)) {
      Fail(Code::kCancelled, "the run was interrupted");
    }
    throw DescribeException();
  }
}

Owned CallMethod(PyObject* object, const char* method, const char* format, ...) {
  va_list values;
  va_start(values, format);
  PyObject* built = Py_VaBuildValue(format, values);
  va_end(values);
  const Owned arguments(built);
  const Owned callable(PyObject_GetAttrString(object, method));
  return Owned(ParkIfEnded([&] { return PyObject_CallObject(callable.get(), arguments.get()); }));
}

Held::~Held() {
  try {
    WithGil([&] { ParkIfEnded([&] { Py_DECREF(object_); }); });
  } catch (const Error&) {
    object_ = nullptr;  // Python is exiting, and the object goes with the process
  }
}

void BindCallbacks(PyObject* module) {
  SetInterruptCheck(CheckSignals);
  SetHostCaller(CallPython);
  if (PyModule_AddObjectRef(module, "exiting_thread", Py_None) != 0) throw PythonError();
  static PyMethodDef at_exit = {"_at_exit", AtExit, METH_NOARGS, nullptr};
  const Owned function(PyCFunction_New(&at_exit, module));
  CallMethod(Owned(PyImport_ImportModule("atexit")).get(), "register", "(O)", function.get());
}

}  // namespace tfcore::python
