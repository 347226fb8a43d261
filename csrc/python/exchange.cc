#include "python/exchange.h"

#include "core/dlpack.h"
#include "python/tensor_type.h"

namespace tfcore::python {
namespace {

// As the `struct` module spells it; null if it has no such type.
const char* FormatOf(DType dtype) {
  constexpr bool kIsLong64 = sizeof(long) == 8;
  constexpr std::pair<DType, const char*> kFormats[] = {
      {DType::kFloat32, "f"},    {DType::kInt32, "i"},
      {DType::kFloat64, "d"},    {DType::kInt64, kIsLong64 ? "l" : "q"},
      {DType::kBool, "?"},       {DType::kUInt64, kIsLong64 ? "L" : "Q"},
      {DType::kFloat16, "e"},    {DType::kUInt32, "I"},
      {DType::kInt8, "b"},       {DType::kUInt8, "B"},
      {DType::kInt16, "h"},      {DType::kUInt16, "H"},
      {DType::kComplex64, "Zf"}, {DType::kComplex128, "Zd"}};
  for (const auto& [type, format] : kFormats) {
    if (type == dtype) return format;
  }
  return nullptr;
}

// What a Py_buffer points into.
struct Loan {
  Tensor tensor;
  std::vector<Py_ssize_t> dims;
  std::vector<Py_ssize_t> strides;
};

void FillView(PyObject* self, Py_buffer& view, int flags) {
  const Tensor& tensor = TensorOf(self);
  const char* format = FormatOf(tensor.dtype());
  if (!format) Raise(PyExc_BufferError, StrCat("a buffer cannot hold dtype ", tensor.dtype()));
  if (flags & PyBUF_WRITABLE) Raise(PyExc_BufferError, "a tensor cannot be written to");
  if ((flags & PyBUF_F_CONTIGUOUS) == PyBUF_F_CONTIGUOUS && tensor.rank() > 1) {
    Raise(PyExc_BufferError, "a tensor is row-major");
  }
  auto* loan = new Loan{tensor.ToHost(), {tensor.shape().begin(), tensor.shape().end()}};
  loan->strides = loan->dims;
  size_t stride = SizeOf(tensor.dtype());
  for (int axis = tensor.rank() - 1; axis >= 0; --axis) {
    loan->strides[axis] = static_cast<Py_ssize_t>(stride);
    stride *= tensor.dim(axis);
  }
  const bool wants_shape = (flags & PyBUF_ND) == PyBUF_ND;
  view = {.buf = tensor.size() > 0 ? loan->tensor.data() : loan,  // never null
          .obj = Py_NewRef(self),
          .len = static_cast<Py_ssize_t>(tensor.byte_size()),
          .itemsize = static_cast<Py_ssize_t>(SizeOf(tensor.dtype())),
          .readonly = 1,
          .ndim = wants_shape ? tensor.rank() : 1,
          .format = flags & PyBUF_FORMAT ? const_cast<char*>(format) : nullptr,
          .shape = wants_shape ? loan->dims.data() : nullptr,
          .strides = (flags & PyBUF_STRIDES) == PyBUF_STRIDES ? loan->strides.data() : nullptr,
          .internal = loan};
}

int GetBuffer(PyObject* self, Py_buffer* view, int flags) {
  try {
    FillView(self, *view, flags);
    return 0;
  } catch (...) {
    view->obj = nullptr;
    SetPythonError();
    return -1;
  }
}

void ReleaseBuffer(PyObject*, Py_buffer* view) { delete static_cast<Loan*>(view->internal); }

// A consumer renames the capsule when it takes the tensor over.
template <typename Holder>
constexpr const char* kUsedName =
    std::is_same_v<Holder, dlpack::Managed> ? "used_dltensor" : "used_dltensor_versioned";
template <typename Holder>
constexpr const char* kFreshName = kUsedName<Holder> + sizeof("used");

template <typename Holder>
Owned NewCapsule(Holder* holder) {
  PyObject* capsule = PyCapsule_New(holder, kFreshName<Holder>, [](PyObject* self) {
    if (!PyCapsule_IsValid(self, kFreshName<Holder>)) return;
    dlpack::Release<Holder>(PyCapsule_GetPointer(self, kFreshName<Holder>));
  });
  if (!capsule) dlpack::Release<Holder>(holder);
  return Owned(capsule);
}

// A producer's deleter takes the GIL. A thread without it may hold a lock that the GIL's holder
// wants, such as a variable's, so it leaves the call to the interpreter if it can.
template <typename Holder>
void ReleaseWithGil(void* holder) {
  if (!Py_IsInitialized()) return;
  const auto release = [](void* erased) {
    dlpack::Release<Holder>(erased);
    return 0;
  };
  if (PyGILState_Check() || Py_AddPendingCall(release, holder) != 0) release(holder);
}

template <typename Holder>
Owned Consume(PyObject* capsule) {
  auto* holder = static_cast<Holder*>(PyCapsule_GetPointer(capsule, kFreshName<Holder>));
  if constexpr (std::is_same_v<Holder, dlpack::Versioned>) {
    TFC_REQUIRE(holder->major == 1, "DLPack version ", holder->major, " is not supported");
  }
  Tensor tensor = dlpack::Import(holder->view, ReleaseWithGil<Holder>, holder);
  PyCapsule_SetName(capsule, kUsedName<Holder>);
  return WrapTensor(std::move(tensor));
}

PyObject* ToDlpack(PyObject*, PyObject* arguments) {
  return Guarded([&] {
    PyObject* object = nullptr;
    int is_versioned = 0, copies = 0;
    if (!PyArg_ParseTuple(arguments, "Opp", &object, &is_versioned, &copies)) throw PythonError();
    const Tensor tensor = copies ? TensorOf(object).Clone() : TensorOf(object);
    if (!is_versioned) return NewCapsule(dlpack::Export(tensor));
    using dlpack::Versioned;
    return NewCapsule(
        dlpack::ExportVersioned(tensor, copies ? Versioned::kCopied : Versioned::kReadOnly));
  });
}

PyObject* FromDlpack(PyObject*, PyObject* capsule) {
  return Guarded([&] {
    if (PyCapsule_IsValid(capsule, kFreshName<dlpack::Versioned>)) {
      return Consume<dlpack::Versioned>(capsule);
    }
    TFC_REQUIRE(PyCapsule_IsValid(capsule, kFreshName<dlpack::Managed>),
                "expected an array or a DLPack capsule that has not been consumed yet, but got a ",
                Py_TYPE(capsule)->tp_name);
    return Consume<dlpack::Managed>(capsule);
  });
}

PyMethodDef functions[] = {
    {"to_dlpack", ToDlpack, METH_VARARGS},
    {"from_dlpack", FromDlpack, METH_O},
    {},
};

}  // namespace

void AddBufferSlots(std::vector<PyType_Slot>& slots) {
  slots.push_back({Py_bf_getbuffer, reinterpret_cast<void*>(GetBuffer)});
  slots.push_back({Py_bf_releasebuffer, reinterpret_cast<void*>(ReleaseBuffer)});
}

void BindExchange(PyObject* module) {
  if (PyModule_AddFunctions(module, functions) != 0) throw PythonError();
}

}  // namespace tfcore::python
