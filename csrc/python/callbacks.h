// Calling Python from the runtime, on any thread.
#pragma once

#include "base/function_ref.h"
#include "python/support.h"

namespace tfcore::python {

// Runs `body` with the GIL. A Python exception that leaves it as a PythonError becomes an Error;
// Ctrl-C also stays set, on a thread that will return to Python. Throws kCancelled, without running
// it, on one of the runtime's own threads once Python has begun to exit.
void WithGil(FunctionRef<void()> body);

// Calls `object.method(*arguments)`, with arguments as for Py_BuildValue in brackets. A thread that
// Python ends meanwhile, as it exits, is parked for good.
Owned CallMethod(PyObject* object, const char* method, const char* format, ...);

// A reference that any thread may drop, with the GIL or without.
class Held {
 public:
  explicit Held(Owned object) : object_(object.Leak()) {}
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held();

  PyObject* get() const { return object_; }

 private:
  PyObject* object_;
};

// Each adds its functions to the module, and its hooks to the runtime.
void BindCallbacks(PyObject* module);
void BindFiles(PyObject* module);

}  // namespace tfcore::python
