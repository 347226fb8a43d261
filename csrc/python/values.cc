#include "python/values.h"

#include "core/codec.h"
#include "python/tensor_type.h"

namespace tfcore::python {
namespace {

Owned Pair(const Owned& first, const Owned& second) {
  return Owned(PyTuple_Pack(2, first.get(), second.get()));
}

std::pair<std::string_view, PyObject*> NamedValue(PyObject* pair) {
  if (!PyTuple_Check(pair) || PyTuple_GET_SIZE(pair) != 2) {
    Raise(PyExc_TypeError, "expected a tuple of a name and a value");
  }
  return {BytesOf(PyTuple_GET_ITEM(pair, 0)), PyTuple_GET_ITEM(pair, 1)};
}

template <typename Range, typename Convert>
Owned TupleOf(const Range& items, Convert convert) {
  Owned tuple(PyTuple_New(static_cast<Py_ssize_t>(items.size())));
  Py_ssize_t position = 0;
  for (const auto& item : items) PyTuple_SET_ITEM(tuple.get(), position++, convert(item).Leak());
  return tuple;
}

}  // namespace

DType DTypeFromPython(PyObject* number) { return DTypeFromNumber(IntOf(number)); }

Owned DTypeToPython(DType dtype) { return Owned(PyLong_FromLong(static_cast<int>(dtype))); }

Shape ShapeFromPython(PyObject* dims) {
  if (dims == Py_None) return Shape::Unknown();
  Shape shape;
  for (PyObject* dim : Items(dims)) shape.Append(dim == Py_None ? kUnknownDim : IntOf(dim));
  return shape;
}

Owned ShapeToPython(const Shape& shape) {
  if (!shape.has_rank()) return Owned::Share(Py_None);
  return TupleOf(shape.dims(), [](int64_t dim) {
    return dim < 0 ? Owned::Share(Py_None) : Owned(PyLong_FromLongLong(dim));
  });
}

AttrValue AttrFromPython(PyObject* pair) {
  const auto [kind, value] = NamedValue(pair);
  if (kind == "type") return DTypeFromPython(value);
  if (kind == "int") return IntOf(value);
  if (kind == "bool") return value == Py_True;
  if (kind == "string") return std::string(BytesOf(value));
  if (kind == "shape") return ShapeFromPython(value);
  if (kind == "tensor") return TensorOf(value);
  if (kind == "placeholder") return AttrValue::Placeholder(std::string(BytesOf(value)));
  if (kind == "encoded") return DecodeAttrValue(BytesOf(value));
  if (kind == "none") return {};
  if (kind == "float") {
    const double number = PyFloat_AsDouble(value);
    if (PyErr_Occurred()) throw PythonError();
    return static_cast<float>(number);
  }
  if (kind == "func") {
    const auto [name, attrs] = NamedValue(value);
    return FunctionName{std::string(name), AttrsFromPython(attrs)};
  }
  if (kind != "list") Raise(PyExc_ValueError, StrCat("'", kind, "' is not a kind of attribute"));
  std::vector<AttrValue> items;
  for (PyObject* item : Items(value)) items.push_back(AttrFromPython(item));
  return AttrValue::List(std::move(items));
}

Owned AttrToPython(const AttrValue& value) {
  using Kind = AttrValue::Kind;
  const auto tagged = [](const char* kind, const Owned& item) { return Pair(NewStr(kind), item); };
  switch (value.kind()) {
    case Kind::kString:
      return tagged("string", NewBytes(value.as_string()));
    case Kind::kInt:
      return tagged("int", Owned(PyLong_FromLongLong(value.as_int())));
    case Kind::kFloat:
      return tagged("float", Owned(PyFloat_FromDouble(value.as_float())));
    case Kind::kBool:
      return tagged("bool", Owned(PyBool_FromLong(value.as_bool())));
    case Kind::kType:
      return tagged("type", DTypeToPython(value.as_type()));
    case Kind::kShape:
      return tagged("shape", ShapeToPython(value.as_shape()));
    case Kind::kTensor:
      return tagged("tensor", WrapTensor(value.as_tensor()));
    case Kind::kFunction:
      return tagged(
          "func", Pair(NewStr(value.as_function().name), AttrsToPython(value.as_function().attrs)));
    case Kind::kPlaceholder:
      return tagged("placeholder", NewStr(value.as_placeholder()));
    case Kind::kList:
      return tagged("list", TupleOf(value.as_list(), AttrToPython));
    case Kind::kNone:
      break;
  }
  return tagged("none", Owned::Share(Py_None));
}

AttrMap AttrsFromPython(PyObject* pairs) {
  AttrMap attrs;
  for (PyObject* pair : Items(pairs)) {
    const auto [name, value] = NamedValue(pair);
    attrs.Set(name, AttrFromPython(value));
  }
  return attrs;
}

Owned AttrsToPython(const AttrMap& attrs) {
  return TupleOf(attrs, [](const AttrMap::Entry& entry) {
    return Pair(NewStr(entry.first), AttrToPython(entry.second));
  });
}

}  // namespace tfcore::python
