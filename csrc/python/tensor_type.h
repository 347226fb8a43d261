// `_core.TensorValue`, the native half of an eager tensor. tfcore/_tensor.py derives EagerTensor
// from it and registers that class, of which every tensor made here is an instance.
#pragma once

#include "core/tensor_handle.h"
#include "python/support.h"

namespace tfcore::python {

void BindTensor(PyObject* module);

// Null if the object is not an eager tensor. The handle lives as long as the object does.
const TensorHandle* HandleOf(PyObject* object);
// Raises TypeError if the object is not an eager tensor.
const Tensor& TensorOf(PyObject* object);
Owned WrapTensor(Tensor tensor);

// The Python class whose methods are the general form of the operators.
PyObject* OperandClass();

}  // namespace tfcore::python
