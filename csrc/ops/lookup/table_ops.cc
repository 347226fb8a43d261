// Lookup tables. A V1 op takes a `Ref(string)` handle, whose shape files record as [2]; its V2 twin
// takes a resource.
#include "core/op_registry.h"

namespace tfcore {
namespace {

// The handle tells the shape of one value, except for a dense table: its keys may be vectors, which
// the handle has no room to tell.
void TableShape(ShapeContext& c) {
  c.set_output(0, c.node().OutputArg(0).is_ref ? Shape{2} : Shape{});
  if (c.num_inputs() > 0 && !c.input(0).is_scalar()) return;
  const AttrValue* value_shape = c.attrs().Find("value_shape");
  c.set_handle(0,
               {c.attrs().GetType("value_dtype"), value_shape ? value_shape->as_shape() : Shape()});
}

void FindShape(ShapeContext& c) {
  const HandleInfo values = c.handle(0);
  const DType wanted = c.attrs().GetType("Tout");
  TFC_REQUIRE(values.dtype == DType::kInvalid || values.dtype == wanted, "the table holds ",
              values.dtype, " values, not ", wanted);
  c.set_output(0, Shape(c.input(1)).Append(values.shape));
}

void InitializeShape(ShapeContext& c) {
  Merge(WithRank(c.input(1), 1, "keys"), c.input(2), "the shapes of keys and values");
}

void FromFileShape(ShapeContext& c) { WithRank(c.input(1), 0, "filename"); }

enum class Form : uint8_t { kV1, kV2, kAnonymous };

std::string NameOf(const char* stem, Form form) {
  return StrCat(form == Form::kAnonymous ? "Anonymous" : "", stem, form == Form::kV2 ? "V2" : "");
}

const char* HandleOf(Form form) {
  return form == Form::kV1 ? "table_handle: Ref(string)" : "table_handle: resource";
}

void DeclareTables(OpRegistry& ops, Form form) {
  const auto add = [&](const char* stem) -> OpBuilder& {
    OpBuilder& op = ops.Add(NameOf(stem, form)).Out(HandleOf(form)).Stateful().ShapeFn(TableShape);
    if (form != Form::kAnonymous) {
      op.Attr("container: string = ''")
          .Attr("shared_name: string = ''")
          .Attr("use_node_name_sharing: bool = false");
    }
    return op.Attr("key_dtype: type").Attr("value_dtype: type");
  };
  add("HashTable");
  add("MutableHashTable");
  add("MutableHashTableOfTensors").Attr("value_shape: shape = {}");
  OpBuilder& dense = add("MutableDenseHashTable")
                         .In("empty_key: key_dtype")
                         .Attr("value_shape: shape = {}")
                         .Attr("initial_num_buckets: int = 131072")
                         .Attr("max_load_factor: float = 0.8");
  if (form != Form::kV1) dense.In("deleted_key: key_dtype");
}

void DeclareAccessors(OpRegistry& ops, Form form) {
  const auto add = [&](const char* stem, ShapeFunction shape) -> OpBuilder& {
    return ops.Add(NameOf(stem, form)).In(HandleOf(form)).ShapeFn(shape);
  };
  add("LookupTableFind", FindShape)
      .In("keys: Tin")
      .In("default_value: Tout")
      .Out("values: Tout")
      .Attr("Tin: type")
      .Attr("Tout: type");
  for (const char* stem : {"LookupTableInsert", "LookupTableImport"}) {
    add(stem, shapes::Unknown)
        .In("keys: Tin")
        .In("values: Tout")
        .Attr("Tin: type")
        .Attr("Tout: type");
  }
  add("LookupTableExport", shapes::Unknown)
      .Out("keys: Tkeys")
      .Out("values: Tvalues")
      .Attr("Tkeys: type")
      .Attr("Tvalues: type");
  add("LookupTableSize", shapes::Scalars).Out("size: int64");
  add("InitializeTable", InitializeShape)
      .In("keys: Tkey")
      .In("values: Tval")
      .Attr("Tkey: type")
      .Attr("Tval: type");
  add("InitializeTableFromTextFile", FromFileShape)
      .In("filename: string")
      .Attr("key_index: int >= -2")
      .Attr("value_index: int >= -2")
      .Attr("vocab_size: int >= -1 = -1")
      .Attr("delimiter: string = '\\t'")
      .Attr("offset: int = 0");
  if (form == Form::kV2)
    add("LookupTableRemove", shapes::Unknown).In("keys: Tin").Attr("Tin: type");
}

}  // namespace

TFC_OPS(lookup, table) {
  for (Form form : {Form::kV1, Form::kV2, Form::kAnonymous}) DeclareTables(ops, form);
  for (Form form : {Form::kV1, Form::kV2}) DeclareAccessors(ops, form);
}

}  // namespace tfcore
