// What a plugin's kernel calls while it is created.
#include <algorithm>

#include "capi/internal.h"
#include "core/codec.h"
#include "graph/defs.h"
#include "proto/wire.h"
#include "tensorflow/c/kernels_experimental.h"

using namespace tfcore;
using namespace tfcore::capi;

namespace {

using Kind = AttrValue::Kind;

const AttrValue& Attr(TF_OpKernelConstruction* ctx, const char* name) {
  const AttrValue* value = Deref(ctx).node.attrs.Find(Text(name));
  if (!value) Fail(Code::kNotFound, ctx->node.op->name, " has no attribute '", Text(name), "'");
  return *value;
}

void Read(const AttrValue& value, TF_DataType& out) { out = ToC(value.as_type()); }
void Read(const AttrValue& value, int64_t& out) { out = value.as_int(); }
void Read(const AttrValue& value, float& out) { out = value.as_float(); }
void Read(const AttrValue& value, TF_Bool& out) { out = value.as_bool(); }
void Read(const AttrValue& value, TF_Tensor*& out) { out = new TF_Tensor{value.as_tensor()}; }
void Read(const AttrValue& value, int32_t& out) {
  out = static_cast<int32_t>(value.as_int());
  TFC_REQUIRE(out == value.as_int(), value, " does not fit in int32");
}

template <typename T>
void GetOne(TF_OpKernelConstruction* ctx, const char* name, T* value, TF_Status* status) {
  Guard(status, [&] { Read(Attr(ctx, name), Deref(value)); });
}

std::span<const AttrValue> FirstItems(const AttrValue& list, int capacity) {
  return std::span(list.as_list())
      .first(std::min<size_t>(list.as_list().size(), std::max(capacity, 0)));
}

template <typename T>
void GetList(TF_OpKernelConstruction* ctx, const char* name, T* values, int capacity,
             TF_Status* status) {
  Guard(status, [&] {
    for (const AttrValue& item : FirstItems(Attr(ctx, name), capacity)) Read(item, Deref(values++));
  });
}

}  // namespace

void TF_OpKernelConstruction_Failure(TF_OpKernelConstruction* ctx, TF_Status* status) {
  if (ctx && status && ctx->status.code == TF_OK) ctx->status = *status;
}

TF_StringView TF_OpKernelConstruction_GetName(TF_OpKernelConstruction* ctx) {
  if (!ctx) return {};
  const std::string& name = ctx->node.name.empty() ? ctx->node.op->name : ctx->node.name;
  return {name.data(), name.size()};
}

bool TF_OpKernelConstruction_HasAttr(TF_OpKernelConstruction* ctx, const char* name,
                                     TF_Status* status) {
  bool found = false;
  Guard(status, [&] { found = Deref(ctx).node.attrs.Has(Text(name)); });
  return found;
}

void TF_OpKernelConstruction_GetAttrSize(TF_OpKernelConstruction* ctx, const char* name,
                                         int32_t* list_size, int32_t* total_size,
                                         TF_Status* status) {
  Guard(status, [&] {
    const AttrValue& value = Attr(ctx, name);
    const bool is_list = value.kind() == Kind::kList;
    const std::span<const AttrValue> items =
        is_list ? std::span(value.as_list()) : std::span(&value, 1);
    Deref(list_size) = is_list ? static_cast<int32_t>(items.size()) : -1;
    const AttrDef* schema = ctx->node.op->FindAttr(Text(name));
    const Kind kind = !items.empty() ? items[0].kind() : schema ? schema->kind : Kind::kNone;
    int64_t total = kind == Kind::kString || kind == Kind::kShape ? 0 : -1;
    for (const AttrValue& item : items) {
      if (kind == Kind::kString) total += std::ssize(item.as_string());
      if (kind == Kind::kShape)
        total += is_list ? std::max(item.as_shape().rank(), 0) : item.as_shape().rank();
    }
    Deref(total_size) = static_cast<int32_t>(total);
  });
}

#define TFC_ATTR_GETTERS(Name, Type)                                                               \
  void TF_OpKernelConstruction_GetAttr##Name(TF_OpKernelConstruction* ctx, const char* name,       \
                                             std::type_identity_t<Type>* value,                    \
                                             TF_Status* status) {                                  \
    GetOne(ctx, name, value, status);                                                              \
  }                                                                                                \
  void TF_OpKernelConstruction_GetAttr##Name##List(TF_OpKernelConstruction* ctx, const char* name, \
                                                   std::type_identity_t<Type>* values,             \
                                                   int capacity, TF_Status* status) {              \
    GetList(ctx, name, values, capacity, status);                                                  \
  }
TFC_ATTR_GETTERS(Type, TF_DataType)
TFC_ATTR_GETTERS(Int32, int32_t)
TFC_ATTR_GETTERS(Int64, int64_t)
TFC_ATTR_GETTERS(Float, float)
TFC_ATTR_GETTERS(Bool, TF_Bool)
TFC_ATTR_GETTERS(Tensor, TF_Tensor*)
#undef TFC_ATTR_GETTERS

void TF_OpKernelConstruction_GetAttrString(TF_OpKernelConstruction* ctx, const char* name,
                                           char* value, size_t capacity, TF_Status* status) {
  Guard(status, [&] {
    const std::string& text = Attr(ctx, name).as_string();
    if (capacity > 0) text.copy(&Deref(value), capacity);
  });
}

void TF_OpKernelConstruction_GetAttrStringList(TF_OpKernelConstruction* ctx, const char* name,
                                               char** values, size_t* lengths, int capacity,
                                               void* storage, size_t storage_size,
                                               TF_Status* status) {
  Guard(status, [&] {
    size_t used = 0;
    for (const AttrValue& item : FirstItems(Attr(ctx, name), capacity)) {
      const std::string& text = item.as_string();
      TFC_REQUIRE(text.size() <= (storage ? storage_size - used : 0), "the strings of attribute '",
                  name, "' do not fit in ", storage_size, " bytes");
      char* target = static_cast<char*>(storage) + used;
      used += text.copy(target, text.size());
      Deref(values++) = target;
      Deref(lengths++) = text.size();
    }
  });
}

void TF_OpKernelConstruction_GetAttrTensorShape(TF_OpKernelConstruction* ctx, const char* name,
                                                int64_t* dims, size_t num_dims, TF_Status* status) {
  Guard(status, [&] {
    const Shape& shape = Attr(ctx, name).as_shape();
    TFC_REQUIRE(shape.is_fully_known() && static_cast<size_t>(shape.rank()) == num_dims,
                "attribute '", name, "' is ", shape, ", not a known shape of rank ", num_dims);
    std::ranges::copy(shape.dims(), SpanOf(dims, shape.rank()).begin());
  });
}

TF_Buffer* TF_OpKernelConstruction_GetAttrFunction(TF_OpKernelConstruction* ctx, const char* name,
                                                   TF_Status* status) {
  constexpr uint32_t kFunctionField = 10;  // of an AttrValue
  return GuardOrNull(status, [&] {
    const AttrValue function(Attr(ctx, name).as_function());
    return NewBuffer(proto::FindBytes(EncodeAttrValue(function), kFunctionField));
  });
}

TF_Buffer* TF_OpKernelConstruction_GetNodeDef(TF_OpKernelConstruction* ctx, TF_Status* status) {
  return GuardOrNull(status, [&] {
    const NodeSpec& node = Deref(ctx).node;
    const TF_StringView name = TF_OpKernelConstruction_GetName(ctx);
    NodeDef def{.name = {name.data, name.len}, .op = node.op->name, .attrs = node.attrs};
    for (int i = 0; i < std::ssize(node.input_types); ++i)
      def.inputs.push_back(node.InputArg(i).name);
    return NewBuffer(EncodeNodeDef(def));
  });
}
