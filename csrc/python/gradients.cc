#include "python/gradients.h"

#include "autodiff/gradient.h"
#include "core/op_registry.h"
#include "python/tensor_type.h"
#include "python/values.h"
#include "runtime/eager.h"

namespace tfcore::python {
namespace {

// Holds values that come from Python. In place of one that the tape has let go of, there is a pair
// of its dtype and shape.
class PythonValues : public Builder {
 public:
  Val Import(PyObject* object) {
    Slot& slot = slots_.emplace_back();
    if (PyTuple_Check(object)) {
      Describe(slot, object);
    } else {
      slot.object = object;
      if (const TensorHandle* handle = HandleOf(object)) slot.tensor = handle->Get();
    }
    return Last();
  }
  Owned Export(Val value) {
    const Slot& slot = slots_[value.id];
    return slot.object ? Owned::Share(slot.object) : WrapTensor(TensorAt(value));
  }

  Val Constant(Tensor value) override {
    slots_.emplace_back().tensor = std::move(value);
    return Last();
  }
  DType TypeOf(Val value) override {
    const Slot& slot = slots_[value.id];
    return slot.tensor.valid() ? slot.tensor.dtype() : slot.dtype;
  }
  Shape ShapeOf(Val value) override {
    const Slot& slot = slots_[value.id];
    return slot.tensor.valid() ? slot.tensor.shape() : slot.shape;
  }
  Tensor ValueOf(Val value) override { return slots_[value.id].tensor; }

 protected:
  struct Slot {
    PyObject* object = nullptr;  // borrowed
    Tensor tensor;
    DType dtype = DType::kInvalid;  // these two serve if there is no tensor
    Shape shape;
  };

  static void Describe(Slot& slot, PyObject* pair) {
    PyObject* dtype = nullptr;
    PyObject* dims = nullptr;
    if (!PyArg_ParseTuple(pair, "OO", &dtype, &dims)) throw PythonError();
    slot.dtype = DTypeFromPython(dtype);
    slot.shape = ShapeFromPython(dims);
  }
  Val Last() const { return {static_cast<int>(slots_.size()) - 1}; }
  const Tensor& TensorAt(Val value) const {
    const Tensor& tensor = slots_[value.id].tensor;
    if (!tensor.valid()) Fail(Code::kInternal, "a gradient reads a value that was not kept");
    return tensor;
  }

  std::vector<Slot> slots_;
};

// Runs ops at once, unseen by Python, and so needs no GIL.
class EagerBuilder final : public PythonValues {
 public:
  Val Apply(const OpDef& op, AttrMap attrs, std::span<const Val> inputs) override {
    std::vector<Tensor> tensors;
    for (Val input : inputs) tensors.push_back(TensorAt(input));
    const Val first = Last()[1];
    for (Tensor& output : MakeRef<PreparedOp>(op, std::move(attrs))->Run(tensors)) {
      Constant(std::move(output));
    }
    return first;
  }
};

// Hands each op to a `Bridge` of tfcore/_autodiff/rules.py, which may record it or add it to a
// graph.
class BridgeBuilder final : public PythonValues {
 public:
  explicit BridgeBuilder(PyObject* bridge) : bridge_(bridge) {}

  Val Apply(const OpDef& op, AttrMap attrs, std::span<const Val> inputs) override {
    const Owned tensors(PyList_New(0));
    for (Val input : inputs) AppendItem(tensors.get(), Export(input).get());
    const Owned& outputs = results_.emplace_back(PyObject_CallMethod(
        bridge_, "apply", "sOO", op.name.c_str(), AttrsToPython(attrs).get(), tensors.get()));
    const Val first = Last()[1];
    for (PyObject* output : Items(outputs.get())) Import(output);
    return first;
  }
  DType TypeOf(Val value) override { return PythonValues::TypeOf(Described(value)); }
  Shape ShapeOf(Val value) override { return PythonValues::ShapeOf(Described(value)); }
  Tensor ValueOf(Val value) override {
    const Slot& slot = slots_[value.id];
    if (slot.tensor.valid() || !slot.object) return slot.tensor;
    const Owned known(PyObject_CallMethod(bridge_, "value", "(O)", slot.object));
    return known.get() == Py_None ? Tensor() : TensorOf(known.get());
  }

 private:
  Val Described(Val value) {
    Slot& slot = slots_[value.id];
    if (!slot.tensor.valid() && slot.dtype == DType::kInvalid) {
      Describe(slot, Owned(PyObject_CallMethod(bridge_, "describe", "(O)", slot.object)).get());
    }
    return value;
  }

  PyObject* bridge_;
  std::vector<Owned> results_;
};

Owned Export(PythonValues& builder, const InputGradient& gradient) {
  if (!gradient.values) return Owned::Share(Py_None);
  if (!gradient.indices) return builder.Export(gradient.values);
  return Owned(PyTuple_Pack(3, builder.Export(gradient.values).get(),
                            builder.Export(gradient.indices).get(),
                            builder.Export(gradient.dense_shape).get()));
}

PyObject* RunRule(PyObject*, PyObject* arguments) {
  return Guarded([&] {
    const char* op = nullptr;
    PyObject *attrs = nullptr, *inputs = nullptr, *outputs = nullptr, *gradients = nullptr;
    PyObject *wanted = nullptr, *bridge = nullptr;
    if (!PyArg_ParseTuple(arguments, "sOOOOOO", &op, &attrs, &inputs, &outputs, &gradients, &wanted,
                          &bridge)) {
      throw PythonError();
    }
    return RunGradient(op, attrs, inputs, outputs, gradients, wanted, bridge);
  });
}

PyObject* DescribeRule(PyObject*, PyObject* op) {
  return Guarded([&] {
    constexpr const char* kKinds[] = {"rule", "none", "refused", "functions"};
    const GradientRule* rule = BuiltinRuleOf(op);
    if (!rule) return Owned(Py_BuildValue("ss", "missing", ""));
    return Owned(Py_BuildValue("ss", kKinds[static_cast<int>(rule->kind)], rule->reason));
  });
}

PyMethodDef functions[] = {
    {"run_gradient", RunRule, METH_VARARGS},
    {"describe_gradient", DescribeRule, METH_O},
    {},
};

}  // namespace

const GradientRule* BuiltinRuleOf(PyObject* op) {
  const OpDef* schema = OpRegistry::Global().Find(BytesOf(op));
  return schema ? GradientRegistry::Find(*schema) : nullptr;
}

Owned RunGradient(std::string_view op, PyObject* attrs, PyObject* inputs, PyObject* outputs,
                  PyObject* gradients, PyObject* wanted, PyObject* bridge) {
  const NodeSpec node(OpRegistry::Global().Get(op), AttrsFromPython(attrs));
  const GradientRule& rule = GradientRegistry::Get(*node.op);
  EagerBuilder eager;
  BridgeBuilder bridged(bridge);
  PythonValues& builder = bridge == Py_None ? static_cast<PythonValues&>(eager) : bridged;
  const auto import = [&](PyObject* sequence, size_t count) {
    Vals values;
    for (PyObject* item : Items(sequence)) {
      values.push_back(item == Py_None ? Val() : builder.Import(item));
    }
    TFC_REQUIRE(values.size() == count, op, " has ", count, " of these, not ", values.size());
    return values;
  };
  std::vector<bool> wants;
  for (PyObject* flag : Items(wanted)) wants.push_back(flag == Py_True);
  wants.resize(node.input_types.size());
  const Vals ys = import(outputs, node.output_types.size());
  Grad g(node, import(inputs, wants.size()), ys.empty() ? Val() : ys[0],
         import(gradients, ys.size()), wants);
  {
    const Builder::Scope scope(builder);
    std::optional<WithoutGil> released;
    if (bridge == Py_None) released.emplace();
    rule.Run(g);
  }
  Owned results(PyList_New(0));
  for (int i = 0; i < g.num_inputs(); ++i) {
    AppendItem(results.get(), Export(builder, wants[i] ? g.results()[i] : InputGradient()).get());
  }
  return results;
}

void BindGradients(PyObject* module) {
  if (PyModule_AddFunctions(module, functions) != 0) throw PythonError();
}

}  // namespace tfcore::python
