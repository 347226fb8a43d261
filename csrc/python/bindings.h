// For the files that use pybind11. Each costs seconds to compile, so keep them few.
//
// Arguments and results convert by themselves: Tensor and an eager tensor, DType and its number,
// Shape, AttrValue and AttrMap as values.h says, and Ref<T> if T is bound as a `RefClass<T>`.
// An Error becomes the matching class of `tfcore.errors`.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "core/op_def.h"
#include "python/tensor_type.h"
#include "python/values.h"

namespace tfcore::python {

namespace py = pybind11;

// A Ref with the constructor that pybind11 asks of a holder. It adopts what `py::init` makes.
template <typename T>
struct Holder : Ref<T> {
  Holder() = default;
  Holder(Ref<T> ref) : Ref<T>(std::move(ref)) {}
  explicit Holder(T* created) : Ref<T>(Ref<T>::Adopt(created)) {}
};

template <typename T>
using RefClass = py::class_<T, Holder<T>>;

// Pass it to `def` for a function that may take long and touches no Python object.
using ReleaseGil = py::call_guard<WithoutGil>;

// What tfcore/_schema.py reads: (inputs, outputs, attributes, is_stateful).
py::tuple DescribeOp(const OpDef& op);

void BindGraph(py::module_& module);
void BindFormats(py::module_& module);

// Adapts a pair of the conversions in values.h and tensor_type.h.
template <typename T, auto kFromPython, auto kToPython>
struct ValueCaster {
  static constexpr auto name = py::detail::const_name("object");
  template <typename U>
  using cast_op_type = py::detail::movable_cast_op_type<U>;

  bool load(py::handle source, bool) {
    value = kFromPython(source.ptr());
    return true;
  }
  static py::handle cast(const T& source, py::return_value_policy, py::handle) {
    return kToPython(source).Leak();
  }
  operator T*() { return &value; }
  operator T&() { return value; }
  operator T&&() && { return std::move(value); }

  T value{};
};

}  // namespace tfcore::python

PYBIND11_DECLARE_HOLDER_TYPE(T, tfcore::python::Holder<T>)

namespace pybind11::detail {

#define TFC_VALUE_CASTER(Type, from_python, to_python)                         \
  template <>                                                                  \
  struct type_caster<tfcore::Type>                                             \
      : tfcore::python::ValueCaster<tfcore::Type, tfcore::python::from_python, \
                                    tfcore::python::to_python> {}
TFC_VALUE_CASTER(Tensor, TensorOf, WrapTensor);
TFC_VALUE_CASTER(DType, DTypeFromPython, DTypeToPython);
TFC_VALUE_CASTER(Shape, ShapeFromPython, ShapeToPython);
TFC_VALUE_CASTER(AttrValue, AttrFromPython, AttrToPython);
TFC_VALUE_CASTER(AttrMap, AttrsFromPython, AttrsToPython);
#undef TFC_VALUE_CASTER

template <typename T>
struct type_caster<tfcore::Ref<T>> {
  PYBIND11_TYPE_CASTER(tfcore::Ref<T>, make_caster<T>::name);

  bool load(handle source, bool) {
    make_caster<T> object;
    if (source.is_none() || !object.load(source, false)) return false;
    value = tfcore::Ref<T>::Share(static_cast<T*>(object));
    return true;
  }
  static handle cast(const tfcore::Ref<T>& source, return_value_policy policy, handle parent) {
    return make_caster<tfcore::python::Holder<T>>::cast(source, policy, parent);
  }
};

}  // namespace pybind11::detail
