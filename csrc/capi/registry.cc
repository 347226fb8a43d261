// Questions about the ops and kernels that are registered.
#include <algorithm>

#include "capi/internal.h"
#include "core/codec.h"
#include "core/kernel.h"
#include "core/op_registry.h"
#include "passes/lower.h"
#include "proto/wire.h"
#include "tensorflow/c/c_api_experimental.h"

using namespace tfcore;
using namespace tfcore::capi;
using proto::Writer;

struct TF_AttrBuilder {
  std::string op;
  std::vector<std::pair<std::string, std::vector<int>>> types;
};

namespace {

enum KernelField : uint8_t {
  kOp = 1,
  kDeviceType = 2,
  kConstraint = 3,
  kHostMemory = 4,
  kLabel = 5,
  kPriority = 6,
};

// An attribute may have several constraints, and passes if it meets any. Empty if it has none.
TypeSet AllowedTypes(const KernelDef& kernel, std::string_view attr) {
  TypeSet plain, widened;
  for (const KernelDef::Constraint& constraint : kernel.constraints) {
    TypeSet& types = constraint.widen_to == DType::kInvalid ? plain : widened;
    if (constraint.attr == attr) types = types | constraint.types;
  }
  return plain.empty() ? plain : plain | widened;
}

// The executor runs control flow and constants itself, and lists as their kernel on the CPU.
std::vector<KernelDef> KernelsOf(const std::string& op) {
  std::vector<KernelDef> kernels;
  for (const KernelDef* kernel : KernelRegistry::Global().KernelsOf(op)) kernels.push_back(*kernel);
  if (kernels.empty() && IsStructuralOp(op)) kernels.push_back({.op = op});
  return kernels;
}

void AppendKernels(const std::string& name, Writer& list) {
  const OpDef* op = OpRegistry::Global().Find(name);
  for (const KernelDef& kernel : KernelsOf(name)) {
    Writer def;
    def.Bytes(kOp, kernel.op).Bytes(kDeviceType, kernel.device);
    for (const AttrDef& attr : op ? std::span(op->attrs) : std::span<const AttrDef>()) {
      const TypeSet allowed = AllowedTypes(kernel, attr.name);
      std::vector<DType> types;
      for (int number = 1; number < kNumDTypes; ++number) {
        if (allowed.Has(DTypeFromNumber(number))) types.push_back(DTypeFromNumber(number));
      }
      if (!types.empty())
        def.Entry(kConstraint, attr.name, EncodeAttrValue(AttrValue::Types(types)));
    }
    for (const std::string& argument : kernel.host_memory) def.Bytes(kHostMemory, argument);
    list.Bytes(1,
               def.BytesIfSet(kLabel, kernel.label).IntIfSet(kPriority, kernel.priority).bytes());
  }
}

bool Takes(const KernelDef& kernel, const TF_AttrBuilder& builder) {
  for (const auto& [attr, numbers] : builder.types) {
    const TypeSet allowed = AllowedTypes(kernel, attr);
    for (const int number : numbers) {
      if (!allowed.empty() && !allowed.Has(DTypeFromNumber(number))) return false;
    }
  }
  return true;
}

}  // namespace

TF_Buffer* TF_GetAllOpList() {
  return GuardOrNull(nullptr, [] {
    const OpRegistry& ops = OpRegistry::Global();
    Writer list;
    for (const std::string& name : ops.Names()) list.Bytes(1, EncodeOpDef(ops.Get(name)));
    return NewBuffer(list.bytes());
  });
}

TF_Buffer* TF_GetAllRegisteredKernels(TF_Status* status) {
  return GuardOrNull(status, [] {
    Writer list;
    for (const std::string& name : OpRegistry::Global().Names()) AppendKernels(name, list);
    return NewBuffer(list.bytes());
  });
}

TF_Buffer* TF_GetRegisteredKernelsForOp(const char* op_type, TF_Status* status) {
  return GuardOrNull(status, [&] {
    Writer list;
    AppendKernels(&Deref(op_type), list);
    return NewBuffer(list.bytes());
  });
}

int TF_OpIsStateful(const char* op_type, TF_Status* status) {
  return GuardOr(status, 0, [&] { return OpRegistry::Global().Get(Text(op_type)).is_stateful; });
}

const char* TF_GetNumberAttrForOpListInput(const char* op_type, int input_index,
                                           TF_Status* status) {
  return GuardOrNull(status, [&] {
    const OpDef& op = OpRegistry::Global().Get(Text(op_type));
    TFC_REQUIRE(input_index >= 0 && input_index < std::ssize(op.inputs), op.name, " has no input ",
                input_index);
    const ArgDef& arg = op.inputs[input_index];
    if (arg.number_attr.empty()) {
      Fail(Code::kNotFound, "no attribute gives a length for input '", arg.name, "' of ", op.name);
    }
    return arg.number_attr.c_str();
  });
}

TF_AttrBuilder* TF_NewAttrBuilder(const char* op_type) {
  return new TF_AttrBuilder{std::string(Text(op_type))};
}

void TF_DeleteAttrBuilder(TF_AttrBuilder* builder) { delete builder; }

void TF_AttrBuilderSetType(TF_AttrBuilder* builder, const char* name, TF_DataType value) {
  TF_AttrBuilderSetTypeList(builder, name, &value, 1);
}

void TF_AttrBuilderSetTypeList(TF_AttrBuilder* builder, const char* name, const TF_DataType* values,
                               int count) {
  Guard(nullptr, [&] {
    CheckArray(values, count);
    Deref(builder).types.emplace_back(Text(name), std::vector<int>(values, values + count));
  });
}

void TF_AttrBuilderCheckCanRunOnDevice(TF_AttrBuilder* builder, const char* device_type,
                                       TF_Status* status) {
  Guard(status, [&] {
    for (const KernelDef& kernel : KernelsOf(Deref(builder).op)) {
      const bool serves = kernel.device == Text(device_type) ||
                          (kernel.device == "DEFAULT" && Text(device_type) != "CPU");
      if (serves && Takes(kernel, *builder)) return;
    }
    Fail(Code::kNotFound, "no kernel of ", builder->op, " on '", Text(device_type),
         "' takes these types");
  });
}

TF_ShapeAndTypeList* TF_NewShapeAndTypeList(int count) {
  return GuardOrNull(nullptr, [&] {
    TFC_REQUIRE(count >= 0, "the count is negative");
    return new TF_ShapeAndTypeList{count, count > 0 ? new TF_ShapeAndType[count]() : nullptr};
  });
}

void TF_ShapeAndTypeListSetShape(TF_ShapeAndTypeList* list, int index, const int64_t* dims,
                                 int num_dims) {
  if (!list || index < 0 || index >= list->num_items || (num_dims > 0 && !dims)) return;
  int64_t* copy = num_dims > 0 ? new int64_t[num_dims] : nullptr;
  std::copy_n(dims, std::max(num_dims, 0), copy);
  delete[] std::exchange(list->items[index].dims, copy);
  list->items[index].num_dims = std::max(num_dims, -1);
}

void TF_ShapeAndTypeListSetUnknownShape(TF_ShapeAndTypeList* list, int index) {
  TF_ShapeAndTypeListSetShape(list, index, nullptr, -1);
}

void TF_ShapeAndTypeListSetDtype(TF_ShapeAndTypeList* list, int index, TF_DataType dtype) {
  if (list && index >= 0 && index < list->num_items) list->items[index].dtype = dtype;
}

void TF_DeleteShapeAndTypeList(TF_ShapeAndTypeList* list) {
  if (!list) return;
  for (int i = 0; i < list->num_items; ++i) delete[] list->items[i].dims;
  delete[] list->items;
  delete list;
}

void TF_DeleteShapeAndTypeListArray(TF_ShapeAndTypeList** lists, int count) {
  for (int i = 0; lists && i < count; ++i) TF_DeleteShapeAndTypeList(lists[i]);
  delete[] lists;
}
