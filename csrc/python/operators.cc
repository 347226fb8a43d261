#include "python/operators.h"

#include <cmath>
#include <limits>
#include <optional>

#include "core/op_registry.h"
#include "python/dispatch.h"
#include "python/tensor_type.h"
#include "runtime/eager.h"

namespace tfcore::python {
namespace {

// All of this file's state is guarded by the GIL.
int diversions = 0;

struct Operator {
  const char* op;  // null if there is only the general form
  TypeSet types;   // for which the op alone does what the general form does
  const char* method;
  const char* reflected_method = nullptr;
  const PreparedOp* prepared[kNumDTypes] = {};  // never freed
  PyObject* name = nullptr;                     // `op`, once it has been needed
};

constexpr TypeSet kInexactTypes = kHalfTypes | kFloatTypes | kComplexTypes;

constinit Operator add{"AddV2", kNumberTypes, "__add__", "__radd__"};
constinit Operator subtract{"Sub", kNumberTypes, "__sub__", "__rsub__"};
constinit Operator multiply{"Mul", kNumberTypes, "__mul__", "__rmul__"};
constinit Operator divide{"RealDiv", kInexactTypes, "__truediv__", "__rtruediv__"};
constinit Operator floor_divide{"FloorDiv", kRealTypes, "__floordiv__", "__rfloordiv__"};
constinit Operator modulo{"FloorMod", kRealTypes, "__mod__", "__rmod__"};
constinit Operator power{"Pow", kNumberTypes, "__pow__", "__rpow__"};
constinit Operator matmul{"MatMul", kInexactTypes, "__matmul__", "__rmatmul__"};
constinit Operator negate{"Neg", kNumberTypes, "__neg__"};
constinit Operator absolute{"Abs", kRealTypes, "__abs__"};
// In the order of Py_LT to Py_GE.
constinit Operator comparisons[] = {
    {"Less", kRealTypes, "__lt__"},    {"LessEqual", kRealTypes, "__le__"},
    {nullptr, {}, "__eq__"},           {nullptr, {}, "__ne__"},
    {"Greater", kRealTypes, "__gt__"}, {"GreaterEqual", kRealTypes, "__ge__"},
};

const PreparedOp& Prepare(Operator& entry, DType dtype) {
  const PreparedOp*& prepared = entry.prepared[static_cast<int>(dtype)];
  if (!prepared) prepared = new PreparedOp(OpRegistry::Global().Get(entry.op), {{"T", dtype}});
  return *prepared;
}

// A Python number as a tensor of the other operand's dtype. Invalid unless that is plainly right.
Tensor ScalarOperand(PyObject* number, DType dtype) {
  double real = 0;
  if (PyFloat_CheckExact(number)) {
    real = PyFloat_AS_DOUBLE(number);
  } else if (PyLong_CheckExact(number)) {
    int overflow = 0;
    const int64_t integer = PyLong_AsLongLongAndOverflow(number, &overflow);
    if (overflow != 0 || !std::in_range<int32_t>(integer)) return {};
    if (dtype == DType::kInt32) return Tensor::Scalar(static_cast<int32_t>(integer));
    if (dtype == DType::kInt64) return Tensor::Scalar(integer);
    real = static_cast<double>(integer);
  } else {
    return {};
  }
  if (dtype == DType::kFloat64) return Tensor::Scalar(real);
  if (dtype == DType::kFloat32 && std::abs(real) <= std::numeric_limits<float>::max()) {
    return Tensor::Scalar(static_cast<float>(real));
  }
  return {};
}

// Whether the op ends before giving up the GIL and taking it back would pay.
bool IsBrief(const Tensor& x, const Tensor& y) {
  constexpr int64_t kBriefSize = 1024;
  if (x.size() > kBriefSize || y.size() > kBriefSize) return false;
  return x.size() * y.size() <= 16 * kBriefSize || x.shape() == y.shape();
}

Owned Run(const PreparedOp& op, std::span<const Tensor* const> inputs) {
  Tensor result;
  {
    std::optional<WithoutGil> released;
    if (!IsBrief(*inputs.front(), *inputs.back())) released.emplace();
    op.Run(inputs, &result);
  }
  return WrapTensor(std::move(result));
}

Owned RunInPython(const char* method, PyObject* self, PyObject* other) {
  const Owned function(PyObject_GetAttrString(OperandClass(), method));
  return Owned(PyObject_CallFunctionObjArgs(function.get(), self, other, nullptr));
}

// For when tapes, or checks of the results, may have to see the op.
Owned RunInSight(Operator& entry, PyObject* left, PyObject* right, PyObject* recorders) {
  if (!entry.name) entry.name = Interned(entry.op);
  return DispatchEagerly(entry.name, Owned(PyTuple_Pack(2, left, right)).get(),
                         Owned(PyDict_New()).get(), recorders);
}

// At least one operand is an eager tensor.
Owned RunBinary(Operator& entry, PyObject* left, PyObject* right) {
  const TensorHandle* x = HandleOf(left);
  const TensorHandle* y = HandleOf(right);
  if (!x && !y) return Owned::Share(Py_NotImplemented);
  const auto in_python = [&] {
    return x ? RunInPython(entry.method, left, right)
             : RunInPython(entry.reflected_method, right, left);
  };
  const DType dtype = (x ? x : y)->dtype();
  if (!entry.types.Has(dtype)) return in_python();
  const Owned recorders = diversions > 0 ? EagerRecorders() : Owned::Share(Py_False);
  if (recorders.get() == Py_None) return in_python();

  const Owned read = y ? Owned::Share(right) : ReadOperand(right);
  if (!y) y = HandleOf(right = read.get());
  const Tensor scalar = x && y ? Tensor() : PlaceOperand(ScalarOperand(x ? right : left, dtype));
  const Tensor* inputs[] = {x ? &x->Get() : &scalar, y ? &y->Get() : &scalar};
  const bool fits = inputs[0]->dtype() == inputs[1]->dtype() &&
                    (&entry != &matmul || (inputs[0]->rank() == 2 && inputs[1]->rank() == 2));
  if (!fits) return in_python();
  if (recorders.get() == Py_False) return Run(Prepare(entry, dtype), inputs);
  if (x && y) return RunInSight(entry, left, right, recorders.get());
  const Owned number = WrapTensor(scalar);
  return RunInSight(entry, x ? left : number.get(), y ? right : number.get(), recorders.get());
}

template <Operator& kEntry>
PyObject* Binary(PyObject* left, PyObject* right) {
  return Guarded([&] { return RunBinary(kEntry, left, right); });
}

template <Operator& kEntry>
PyObject* Unary(PyObject* self) {
  return Guarded([&] {
    const Tensor* inputs[] = {&TensorOf(self)};
    const DType dtype = inputs[0]->dtype();
    if (diversions > 0 || !kEntry.types.Has(dtype))
      return RunInPython(kEntry.method, self, nullptr);
    return Run(Prepare(kEntry, dtype), inputs);
  });
}

PyObject* Power(PyObject* base, PyObject* exponent, PyObject* modulus) {
  return modulus == Py_None ? Binary<power>(base, exponent) : Py_NewRef(Py_NotImplemented);
}

PyObject* Compare(PyObject* self, PyObject* other, int comparison) {
  return Guarded([&] { return RunBinary(comparisons[comparison], self, other); });
}

template <typename Function>
PyType_Slot Slot(int id, Function* function) {
  return {id, reinterpret_cast<void*>(function)};
}

}  // namespace

std::vector<PyType_Slot> OperatorSlots() {
  return {
      Slot(Py_nb_add, &Binary<add>),
      Slot(Py_nb_subtract, &Binary<subtract>),
      Slot(Py_nb_multiply, &Binary<multiply>),
      Slot(Py_nb_true_divide, &Binary<divide>),
      Slot(Py_nb_floor_divide, &Binary<floor_divide>),
      Slot(Py_nb_remainder, &Binary<modulo>),
      Slot(Py_nb_matrix_multiply, &Binary<matmul>),
      Slot(Py_nb_negative, &Unary<negate>),
      Slot(Py_nb_absolute, &Unary<absolute>),
      Slot(Py_nb_power, &Power),
      Slot(Py_tp_richcompare, &Compare),
  };
}

bool AreOperatorsDiverted() { return diversions > 0; }

void DivertOperators(int change) { diversions += change; }

}  // namespace tfcore::python
