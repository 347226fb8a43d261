// The call of a traced function whose arguments are like some that it has been given before.
#pragma once

#include "python/support.h"

namespace tfcore {
class Callable;
}

namespace tfcore::python {

void BindKnownCalls(PyObject* module);

// How `call_known` gets at a callable. The Python object of the callable must outlive it.
Owned CapsuleOf(Callable& callable);

}  // namespace tfcore::python
