#include "ops/lookup/table.h"

#include <bit>
#include <cstring>

#include "core/copy.h"
#include "ops/common/elements.h"

namespace tfcore {
namespace {

void CheckBucketCount(int64_t count) {
  TFC_REQUIRE(count >= 4 && std::has_single_bit(static_cast<uint64_t>(count)),
              "a dense table needs a power of two buckets, 4 or more, but has ", count);
}

bool AreEqualElements(const Tensor& a, int64_t i, const Tensor& b, int64_t j) {
  if (a.dtype() == DType::kString) return a.data<TString>()[i] == b.data<TString>()[j];
  return std::memcmp(ElementAt(a, i), ElementAt(b, j), SizeOf(a.dtype())) == 0;
}

}  // namespace

Table::Table(Schema schema)
    : schema_(std::move(schema)),
      key_width_(schema_.key_shape.num_elements()),
      value_width_(schema_.value_shape.num_elements()),
      map_(schema_.key_dtype, key_width_, schema_.value_dtype, value_width_) {}

void Table::CheckTypes(DType key_dtype, DType value_dtype) const {
  TFC_REQUIRE(key_dtype == schema_.key_dtype && value_dtype == schema_.value_dtype,
              "the table maps ", schema_.key_dtype, " to ", schema_.value_dtype, ", not ",
              key_dtype, " to ", value_dtype);
}

void Table::CheckAccess(const Tensor& /*keys*/, int64_t /*count*/) const {}

Shape Table::BatchShape(const Tensor& keys) const {
  const int batch_rank = keys.rank() - schema_.key_shape.rank();
  TFC_REQUIRE(batch_rank >= 0 && keys.shape().Slice(batch_rank) == schema_.key_shape,
              "keys of shape ", keys.shape(), " do not end in the table's key shape ",
              schema_.key_shape);
  return keys.shape().Slice(0, batch_rank);
}

int64_t Table::CheckEntries(const Tensor& keys, const Tensor& values) const {
  CheckTypes(keys.dtype(), values.dtype());
  const Shape batch = BatchShape(keys);
  const Shape expected = Shape(batch).Append(schema_.value_shape);
  TFC_REQUIRE(values.shape() == expected, "keys of shape ", keys.shape(), " need values of shape ",
              expected, ", not ", values.shape());
  return batch.num_elements();
}

int64_t Table::size() {
  Lock lock(mutex_);
  return map_.size();
}

Tensor Table::Find(const Tensor& keys, const Tensor& defaults) {
  CheckTypes(keys.dtype(), defaults.dtype());
  Shape shape = BatchShape(keys);
  const int64_t count = shape.num_elements();
  shape.Append(schema_.value_shape);
  const bool has_one_default = defaults.shape() == schema_.value_shape;
  TFC_REQUIRE(has_one_default || defaults.shape() == shape, "default_value must have shape ",
              schema_.value_shape, " or ", shape, ", but has ", defaults.shape());
  Tensor found(schema_.value_dtype, std::move(shape));

  Lock lock(mutex_);
  CheckAccess(keys, count);
  const Tensor values = map_.values();
  for (int64_t i = 0; i < count; ++i) {
    const int64_t row = map_.Find(Key(keys, i));
    const int64_t source_row = row >= 0 ? row : has_one_default ? 0 : i;
    CopyElements(row >= 0 ? values : defaults, source_row * value_width_, found, i * value_width_,
                 value_width_);
  }
  return found;
}

void Table::Insert(const Tensor& keys, const Tensor& values) {
  const int64_t count = CheckEntries(keys, values);
  Lock lock(mutex_);
  CheckAccess(keys, count);
  for (int64_t i = 0; i < count; ++i) map_.Put(Key(keys, i), values);
}

void Table::Remove(const Tensor& keys) {
  CheckTypes(keys.dtype(), schema_.value_dtype);
  const int64_t count = BatchShape(keys).num_elements();
  Lock lock(mutex_);
  CheckAccess(keys, count);
  for (int64_t i = 0; i < count; ++i) map_.Erase(Key(keys, i));
}

KeysAndValues Table::Export() {
  Lock lock(mutex_);
  return {map_.keys().Clone().Reshaped({map_.size()}),
          map_.values().Clone().Reshaped(Shape{map_.size()}.Append(schema_.value_shape))};
}

void Table::Import(const Tensor& keys, const Tensor& values) {
  const int64_t count = CheckEntries(keys, values);
  Lock lock(mutex_);
  map_.Clear();
  for (int64_t i = 0; i < count; ++i) map_.Put(Key(keys, i), values);
}

bool StaticTable::is_initialized() {
  Lock lock(mutex_);
  return is_initialized_;
}

void StaticTable::CheckAccess(const Tensor& /*keys*/, int64_t /*count*/) const {
  if (!is_initialized_) {
    Fail(Code::kFailedPrecondition, "the table is not initialized; run its initializer first");
  }
}

void StaticTable::Insert(const Tensor& /*keys*/, const Tensor& /*values*/) {
  Fail(Code::kUnimplemented, "a static table takes no insertions; use a mutable one");
}

void StaticTable::Remove(const Tensor& /*keys*/) {
  Fail(Code::kUnimplemented, "a static table allows no removals; use a mutable one");
}

KeysAndValues StaticTable::Export() {
  if (!is_initialized()) Fail(Code::kAborted, "cannot export a table that is not initialized");
  return Table::Export();
}

void StaticTable::Import(const Tensor& keys, const Tensor& values) {
  const int64_t count = CheckEntries(keys, values);
  HashMap map(schema_.key_dtype, 1, schema_.value_dtype, 1);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t row = map.Find(Key(keys, i));
    if (row < 0) {
      map.Put(Key(keys, i), values);
    } else if (!AreEqualElements(map.values(), row, values, i)) {
      Fail(Code::kFailedPrecondition, "the key ", SummarizeValues(ViewFrom(keys, i, {}), 1),
           " is given two different values");
    }
  }

  // Initializers may run again, as when a loaded model is then restored from its checkpoint.
  Lock lock(mutex_);
  if (!is_initialized_)
    map_ = std::move(map);
  else if (map.size() != map_.size()) {
    Fail(Code::kFailedPrecondition, "the table was already initialized, with ", map_.size(),
         " entries rather than ", map.size());
  }
  is_initialized_ = true;
}

DenseTable::DenseTable(Schema schema, Layout layout)
    : Table(std::move(schema)), layout_(std::move(layout)) {
  CheckBucketCount(layout_.num_buckets);
  TFC_REQUIRE(layout_.max_load_factor > 0 && layout_.max_load_factor < 1,
              "max_load_factor must lie between 0 and 1, but is ", layout_.max_load_factor);
  TFC_REQUIRE(key_width_ > 0, "empty_key must have at least one element");
  if (!layout_.deleted_key.valid()) return;
  Merge(layout_.empty_key.shape(), layout_.deleted_key.shape(), "empty_key and deleted_key");
  TFC_REQUIRE(Key(layout_.empty_key, 0) != Key(layout_.deleted_key, 0),
              "empty_key and deleted_key must differ");
}

bool DenseTable::IsMarker(const KeyView& key) const {
  return key == Key(layout_.empty_key, 0) ||
         (layout_.deleted_key.valid() && key == Key(layout_.deleted_key, 0));
}

void DenseTable::CheckAccess(const Tensor& keys, int64_t count) const {
  for (int64_t i = 0; i < count; ++i) {
    TFC_REQUIRE(!IsMarker(Key(keys, i)), "key ", i, " is the table's empty_key or deleted_key");
  }
}

void DenseTable::Insert(const Tensor& keys, const Tensor& values) {
  const int64_t count = CheckEntries(keys, values);
  {
    Lock lock(mutex_);
    // The count of buckets only matters to Export, but grows as TensorFlow's would.
    const auto load = static_cast<float>(map_.size() + count);
    while (load > static_cast<float>(layout_.num_buckets) * layout_.max_load_factor) {
      layout_.num_buckets = CheckedMul(layout_.num_buckets, 2);
    }
  }
  Table::Insert(keys, values);
}

KeysAndValues DenseTable::Export() {
  Lock lock(mutex_);
  int64_t count = layout_.num_buckets;
  while (count < map_.size()) count *= 2;  // racing insertions may have outrun the count
  KeysAndValues buckets{BroadcastTo(layout_.empty_key, {count, key_width_}).Clone(),
                        Tensor::Zeros(schema_.value_dtype, {count, value_width_})};
  const Tensor keys = map_.keys(), values = map_.values();
  for (int64_t row = 0; row < map_.size(); ++row) {
    auto bucket = static_cast<int64_t>(Key(keys, row).Hash() & (count - 1));
    for (int64_t step = 1; !IsMarker(Key(buckets.keys, bucket)); ++step) {
      bucket = (bucket + step) & (count - 1);
    }
    CopyElements(keys, row * key_width_, buckets.keys, bucket * key_width_, key_width_);
    CopyElements(values, row * value_width_, buckets.values, bucket * value_width_, value_width_);
  }
  return buckets;
}

void DenseTable::Import(const Tensor& keys, const Tensor& values) {
  CheckTypes(keys.dtype(), values.dtype());
  const int64_t count = WithRank(keys.shape(), 2, "the saved keys")[0];
  Merge(keys.shape(), {count, key_width_}, "the shapes of the saved and the expected keys");
  Merge(values.shape(), {count, value_width_}, "the shapes of the saved and the expected values");
  CheckBucketCount(count);
  Lock lock(mutex_);
  map_.Clear();
  layout_.num_buckets = count;
  for (int64_t i = 0; i < count; ++i) {
    if (!IsMarker(Key(keys, i))) map_.Put(Key(keys, i), values);
  }
}

}  // namespace tfcore
