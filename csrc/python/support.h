// What all of the bindings need of CPython: owned references, errors and the GIL. No pybind11.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <atomic>
#include <exception>
#include <string_view>
#include <utility>

#include "base/platform/fork.h"

namespace tfcore::python {

// Thrown while a Python exception is set, to carry it through C++ frames.
class PythonError : public std::exception {};

// Sets a Python exception of this class, and throws PythonError.
[[noreturn]] void Raise(PyObject* exception_class, std::string_view message);

// Sets the class of `tfcore.errors` that matches the exception being handled, unless a Python
// exception is set already. Call it only inside a catch block.
void SetPythonError() noexcept;

// An owned reference, never null.
class Owned {
 public:
  // Takes the result of a call that returns a new reference, and throws if that call failed.
  explicit Owned(PyObject* object) : object_(object) {
    if (!object) throw PythonError();
  }
  Owned(Owned&& other) noexcept : object_(other.Leak()) {}
  Owned& operator=(Owned&&) = delete;
  ~Owned() { Py_XDECREF(object_); }
  static Owned Share(PyObject* object) { return Owned(Py_NewRef(object)); }

  PyObject* get() const { return object_; }
  PyObject* Leak() { return std::exchange(object_, nullptr); }

 private:
  PyObject* object_;
};

// Runs a body that returns an Owned, on behalf of a function that CPython calls.
template <typename Body>
PyObject* Guarded(Body&& body) noexcept {
  try {
    return body().Leak();
  } catch (...) {
    SetPythonError();
    return nullptr;
  }
}

// The items of a list or tuple, or of a copy of any other iterable.
class Items {
 public:
  explicit Items(PyObject* iterable) : items_(PySequence_Fast(iterable, "expected a sequence")) {}

  Py_ssize_t size() const { return PySequence_Fast_GET_SIZE(items_.get()); }
  PyObject* const* begin() const { return PySequence_Fast_ITEMS(items_.get()); }
  PyObject* const* end() const { return begin() + size(); }
  PyObject* operator[](Py_ssize_t index) const { return begin()[index]; }

 private:
  Owned items_;
};

// The contents of a bytes object, or a str as UTF-8. They live as long as the object does.
std::string_view BytesOf(PyObject* bytes_or_str);
int64_t IntOf(PyObject* integer);
Owned NewBytes(std::string_view bytes);
// Bytes that are not UTF-8, as names in a damaged file may be, are escaped.
Owned NewStr(std::string_view text);
// A name for attributes and methods, which lives as long as the process.
PyObject* Interned(const char* name);
void AppendItem(PyObject* list, PyObject* item);

template <typename... Objects>
Owned CallMethod(PyObject* self, PyObject* name, Objects*... arguments) {
  PyObject* all[] = {self, arguments...};
  return Owned(PyObject_VectorcallMethod(name, all, 1 + sizeof...(arguments), nullptr));
}

// Lets other Python threads run while it lives. Use it instead of pybind11's, which ends the
// process when a daemon thread comes back during the interpreter's shutdown.
class WithoutGil {
 public:
  WithoutGil() : is_inside_(platform::InsideFlag()) {
    is_inside_.store(true, std::memory_order_relaxed);  // Python forks with the GIL held
    state_ = PyEval_SaveThread();
  }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  std::atomic<bool>& is_inside_;
  PyThreadState* state_;
};

// For SetInterruptCheck: runs Python's signal handlers, and throws if one of them raises.
void CheckSignals();

}  // namespace tfcore::python
