#include "python/support.h"

#include <chrono>
#include <thread>

#include "base/error.h"
#include "base/platform/platform.h"

namespace tfcore::python {
namespace {

// Before Python 3.14, a thread that asks for the GIL during shutdown is unwound by force, which is
// fatal in C++ frames. Such a thread is parked instead, as later versions do.
void TakeGil(PyThreadState* state) noexcept {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

}  // namespace

void Raise(PyObject* exception_class, std::string_view message) {
  PyErr_SetObject(exception_class, NewStr(message).get());
  throw PythonError();
}

void SetPythonError() noexcept {
  if (PyErr_Occurred()) return;
  try {
    const Error error = CurrentError();
    const Owned errors(PyImport_ImportModule("tfcore.errors"));
    const Owned exception(PyObject_CallMethod(errors.get(), "_from_runtime", "iO",
                                              static_cast<int>(error.code()),
                                              NewStr(error.message()).get()));
    PyErr_SetObject(reinterpret_cast<PyObject*>(Py_TYPE(exception.get())), exception.get());
  } catch (...) {
    if (!PyErr_Occurred()) PyErr_NoMemory();
  }
}

std::string_view BytesOf(PyObject* bytes_or_str) {
  if (PyBytes_Check(bytes_or_str)) {
    return {PyBytes_AS_STRING(bytes_or_str), static_cast<size_t>(PyBytes_GET_SIZE(bytes_or_str))};
  }
  if (!PyUnicode_Check(bytes_or_str)) {
    Raise(PyExc_TypeError, StrCat("expected bytes or str, not ", Py_TYPE(bytes_or_str)->tp_name));
  }
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(bytes_or_str, &size);
  if (!text) throw PythonError();
  return {text, static_cast<size_t>(size)};
}

int64_t IntOf(PyObject* integer) {
  const int64_t value = PyLong_AsLongLong(integer);
  if (value == -1 && PyErr_Occurred()) throw PythonError();
  return value;
}

Owned NewBytes(std::string_view bytes) {
  return Owned(PyBytes_FromStringAndSize(bytes.data(), static_cast<Py_ssize_t>(bytes.size())));
}

Owned NewStr(std::string_view text) {
  const auto size = static_cast<Py_ssize_t>(text.size());
  return Owned(PyUnicode_DecodeUTF8(text.data(), size, "backslashreplace"));
}

PyObject* Interned(const char* name) { return Owned(PyUnicode_InternFromString(name)).Leak(); }

void AppendItem(PyObject* list, PyObject* item) {
  if (PyList_Append(list, item) != 0) throw PythonError();
}

WithoutGil::~WithoutGil() {
  is_inside_.store(false, std::memory_order_release);
  TakeGil(state_);
}

void CheckSignals() {
  // Taking the GIL may mean waiting for another thread, so do it seldom.
  constexpr double kSecondsBetweenChecks = 0.1;
  thread_local double last_check = 0;
  const double now = platform::CoarseSeconds();
  if (now - last_check < kSecondsBetweenChecks) return;
  last_check = now;

  PyThreadState* state = PyGILState_GetThisThreadState();
  if (!state || !Py_IsInitialized()) return;
  const platform::Resting resting;
  const bool holds_gil = PyGILState_Check() != 0;
  if (!holds_gil) TakeGil(state);
  const bool raised = PyErr_CheckSignals() != 0;
  if (!holds_gil) PyEval_SaveThread();
  // The Python exception stays set on this thread, and SetPythonError prefers it to this one.
  if (raised) Fail(Code::kCancelled, "the run was interrupted");
}

}  // namespace tfcore::python
