// Dtypes, shapes and attributes as plain Python values. These throw PythonError on anything
// malformed.
#pragma once

#include "core/attr.h"
#include "python/support.h"

namespace tfcore::python {

// The number in TensorFlow's enum.
DType DTypeFromPython(PyObject* number);
Owned DTypeToPython(DType dtype);

// None for an unknown rank, or else a tuple of ints, with None for an unknown dimension.
Shape ShapeFromPython(PyObject* dims);
Owned ShapeToPython(const Shape& shape);

// An attribute is a pair (kind, value), which tfcore/_attrs.py makes and reads:
//   ("string", bytes)  ("int", int)  ("float", float)  ("bool", bool)  ("type", int)
//   ("shape", dims)  ("tensor", eager tensor)  ("func", (name, attributes))  ("placeholder", str)
//   ("list", tuple of attributes)  ("none", None)  ("encoded", a serialized AttrValue; input only)
AttrValue AttrFromPython(PyObject* pair);
Owned AttrToPython(const AttrValue& value);

// A tuple of (name, attribute).
AttrMap AttrsFromPython(PyObject* pairs);
Owned AttrsToPython(const AttrMap& attrs);

}  // namespace tfcore::python
