#include "core/file_access.h"
#include "core/kernel.h"
#include "fs/files.h"
#include "ops/common/text.h"
#include "ops/lookup/table.h"

namespace tfcore {
namespace {

Table::Schema SchemaOf(const AttrMap& attrs, Shape key_shape = {}) {
  const AttrValue* declared = attrs.Find("value_shape");
  const Shape value_shape = declared ? declared->as_shape() : Shape();
  TFC_REQUIRE(value_shape.is_fully_known() && value_shape.rank() <= 1,
              "value_shape must be a known scalar or vector shape, but is ", value_shape);
  return {attrs.GetType("key_dtype"), attrs.GetType("value_dtype"), std::move(key_shape),
          value_shape};
}

Ref<Object> NewStatic(KernelContext& ctx) { return MakeRef<StaticTable>(SchemaOf(ctx.attrs())); }

Ref<Object> NewMutable(KernelContext& ctx) { return MakeRef<Table>(SchemaOf(ctx.attrs())); }

Ref<Object> NewOfTensors(KernelContext& ctx) {
  WithRank(ctx.attrs().GetShape("value_shape"), 1, "value_shape");
  return NewMutable(ctx);
}

Ref<Object> NewDense(KernelContext& ctx) {
  const AttrMap& attrs = ctx.attrs();
  const Tensor& empty_key = ctx.input(0);
  return MakeRef<DenseTable>(
      SchemaOf(attrs, WithRankAtMost(empty_key.shape(), 1, "empty_key")),
      DenseTable::Layout{empty_key.Clone(), ctx.num_inputs() > 1 ? ctx.input(1).Clone() : Tensor(),
                         attrs.GetInt("initial_num_buckets"), attrs.GetFloat("max_load_factor")});
}

template <auto kNew>
void Shared(KernelContext& ctx) {
  Ref<Object> table = ctx.SharedResource([&] { return kNew(ctx); });
  ObjectCast<Table>(table.get())
      .CheckTypes(ctx.attrs().GetType("key_dtype"), ctx.attrs().GetType("value_dtype"));
  ctx.set_output(0, Tensor::OfObject(DType::kResource, std::move(table)));
}

template <auto kNew>
void Anonymous(KernelContext& ctx) {
  ctx.set_output(0, Tensor::OfObject(DType::kResource, kNew(ctx)));
}

void Find(KernelContext& ctx) {
  ctx.set_output(0, ctx.object<Table>(0).Find(ctx.input(1), ctx.input(2)));
}

void Insert(KernelContext& ctx) { ctx.object<Table>(0).Insert(ctx.input(1), ctx.input(2)); }
void Remove(KernelContext& ctx) { ctx.object<Table>(0).Remove(ctx.input(1)); }
void Import(KernelContext& ctx) { ctx.object<Table>(0).Import(ctx.input(1), ctx.input(2)); }
void Size(KernelContext& ctx) { ctx.set_output(0, Tensor::Scalar(ctx.object<Table>(0).size())); }

void Export(KernelContext& ctx) {
  auto& table = ctx.object<Table>(0);
  table.CheckTypes(ctx.output_type(0), ctx.output_type(1));
  KeysAndValues contents = table.Export();
  ctx.set_output(0, std::move(contents.keys));
  ctx.set_output(1, std::move(contents.values));
}

void Initialize(KernelContext& ctx) {
  WithRank(ctx.input(1).shape(), 1, "keys");
  ctx.object<StaticTable>(0).Import(ctx.input(1), ctx.input(2));
}

// The lines of a vocabulary file, and the columns in them.
class Vocabulary {
 public:
  Vocabulary(std::string path, const AttrMap& attrs)
      : path_(std::move(path)),
        text_(fs::ReadFile(path_)),
        delimiter_(attrs.GetString("delimiter")),
        offset_(attrs.GetInt("offset")) {
    TFC_REQUIRE(delimiter_.size() == 1, "delimiter must be one byte, but is '", delimiter_, "'");
    const int64_t count = attrs.GetInt("vocab_size");
    std::erase(text_, '\r');
    lines_ = SplitAt(text_, "\n", count);
    if (lines_.back().empty() || std::ssize(lines_) == count + 1) lines_.pop_back();
    TFC_REQUIRE(std::ssize(lines_) >= count, "vocab_size is ", count, ", but ", path_, " has only ",
                lines_.size(), " lines");
    if (lines_.empty()) Fail(Code::kOutOfRange, "no line was read from ", path_);
  }

  Tensor Column(int64_t column, DType dtype) const {
    TFC_REQUIRE(column != kLineNumber || dtype == DType::kInt64, "line numbers are int64, not ",
                dtype);
    TFC_REQUIRE(column != kWholeLine || (kIndexTypes | DType::kString).Has(dtype),
                "a whole line can be a string or an integer, but not ", dtype);
    Tensor values(dtype, {std::ssize(lines_)});
    for (int64_t i = 0; i < values.size(); ++i) {
      TFC_REQUIRE(!lines_[i].empty(), "line ", i + 1, " of ", path_, " is empty");
      if (column == kLineNumber) {
        values.data<int64_t>()[i] = i + offset_;
        continue;
      }
      const std::string_view field = Field(i, column);
      TFC_REQUIRE(ParseElement(field, values, i), "'", field, "' in line ", i + 1, " of ", path_,
                  " is not a valid ", dtype);
    }
    return values;
  }

 private:
  static constexpr int64_t kLineNumber = -1;
  static constexpr int64_t kWholeLine = -2;

  std::string_view Field(int64_t line, int64_t column) const {
    if (column == kWholeLine) return lines_[line];
    const std::vector<std::string_view> fields = SplitAt(lines_[line], delimiter_);
    TFC_REQUIRE(column < std::ssize(fields), "line ", line + 1, " of ", path_, " has ",
                fields.size(), " columns, so none of index ", column);
    return fields[column];
  }

  std::string path_;
  std::string text_;
  std::string delimiter_;
  int64_t offset_;
  std::vector<std::string_view> lines_;
};

void InitializeFromFile(KernelContext& ctx) {
  auto& table = ctx.object<StaticTable>(0);
  const std::string_view path = ctx.input(1).scalar<TString>("filename");
  TFC_REQUIRE(!path.empty(), "filename is empty");
  if (table.is_initialized()) return;
  RequireAccess(ctx.node(), path, Access::kRead);
  const Vocabulary file(std::string(path), ctx.attrs());
  table.Import(file.Column(ctx.attrs().GetInt("key_index"), table.schema().key_dtype),
               file.Column(ctx.attrs().GetInt("value_index"), table.schema().value_dtype));
}

}  // namespace

TFC_KERNELS(lookup, table) {
  constexpr TypeSet kKeys = kIndexTypes | DType::kString;
  constexpr TypeSet kValues = kKeys | kFloatTypes | DType::kBool;
  TFC_KERNEL(HashTable, Shared<NewStatic>).Types("key_dtype", kKeys).Types("value_dtype", kValues);
  TFC_KERNEL(HashTableV2, Shared<NewStatic>)
      .Types("key_dtype", kKeys)
      .Types("value_dtype", kValues);
  TFC_KERNEL(AnonymousHashTable, Anonymous<NewStatic>)
      .Types("key_dtype", kKeys)
      .Types("value_dtype", kValues);
  TFC_KERNEL(MutableHashTable, Shared<NewMutable>).Types("key_dtype", kKeys);
  TFC_KERNEL(MutableHashTableV2, Shared<NewMutable>).Types("key_dtype", kKeys);
  TFC_KERNEL(AnonymousMutableHashTable, Anonymous<NewMutable>).Types("key_dtype", kKeys);
  TFC_KERNEL(MutableHashTableOfTensors, Shared<NewOfTensors>).Types("key_dtype", kKeys);
  TFC_KERNEL(MutableHashTableOfTensorsV2, Shared<NewOfTensors>).Types("key_dtype", kKeys);
  TFC_KERNEL(AnonymousMutableHashTableOfTensors, Anonymous<NewOfTensors>).Types("key_dtype", kKeys);
  TFC_KERNEL(MutableDenseHashTable, Shared<NewDense>).Types("key_dtype", kKeys);
  TFC_KERNEL(MutableDenseHashTableV2, Shared<NewDense>).Types("key_dtype", kKeys);
  TFC_KERNEL(AnonymousMutableDenseHashTable, Anonymous<NewDense>).Types("key_dtype", kKeys);

  TFC_KERNEL(LookupTableFind, Find);
  TFC_KERNEL(LookupTableFindV2, Find);
  TFC_KERNEL(LookupTableInsert, Insert);
  TFC_KERNEL(LookupTableInsertV2, Insert);
  TFC_KERNEL(LookupTableImport, Import);
  TFC_KERNEL(LookupTableImportV2, Import);
  TFC_KERNEL(LookupTableExport, Export);
  TFC_KERNEL(LookupTableExportV2, Export);
  TFC_KERNEL(LookupTableSize, Size);
  TFC_KERNEL(LookupTableSizeV2, Size);
  TFC_KERNEL(InitializeTable, Initialize);
  TFC_KERNEL(InitializeTableV2, Initialize);
  TFC_KERNEL(InitializeTableFromTextFile, InitializeFromFile);
  TFC_KERNEL(InitializeTableFromTextFileV2, InitializeFromFile);
  TFC_KERNEL(LookupTableRemoveV2, Remove);
}

}  // namespace tfcore
