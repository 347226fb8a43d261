// Sharing a tensor's memory with other libraries: the buffer protocol and DLPack.
#pragma once

#include <vector>

#include "python/support.h"

namespace tfcore::python {

// For the tensor type.
void AddBufferSlots(std::vector<PyType_Slot>& slots);
void BindExchange(PyObject* module);

}  // namespace tfcore::python
