#pragma once

#include "base/mutex.h"
#include "ops/lookup/hash_map.h"

namespace tfcore {

struct KeysAndValues {
  Tensor keys;
  Tensor values;
};

// A mutable table, and the base of the other kinds. It checks its arguments and locks itself.
class Table : public Object {
 public:
  static constexpr const char* kTypeName = "lookup table";

  struct Schema {
    DType key_dtype;
    DType value_dtype;
    Shape key_shape;  // both are a scalar's or a vector's
    Shape value_shape;
  };
  explicit Table(Schema schema);

  const char* type_name() const override { return kTypeName; }
  const Schema& schema() const { return schema_; }
  void CheckTypes(DType key_dtype, DType value_dtype) const;

  int64_t size();
  // `defaults` is one value, or one for each key.
  Tensor Find(const Tensor& keys, const Tensor& defaults);
  virtual void Insert(const Tensor& keys, const Tensor& values);
  virtual void Remove(const Tensor& keys);
  // The contents as checkpoints hold them. Import replaces all entries.
  virtual KeysAndValues Export();
  virtual void Import(const Tensor& keys, const Tensor& values);

 protected:
  // Runs under the lock before `count` keys are looked up or changed.
  virtual void CheckAccess(const Tensor& keys, int64_t count) const;

  KeyView Key(const Tensor& keys, int64_t row) const { return {keys, row, key_width_}; }
  // The dimensions of `keys` before those of one key.
  Shape BatchShape(const Tensor& keys) const;
  // Returns the number of entries.
  int64_t CheckEntries(const Tensor& keys, const Tensor& values) const;

  const Schema schema_;
  const int64_t key_width_;
  const int64_t value_width_;
  Mutex mutex_;
  HashMap map_;
};

// Filled once, by Import.
class StaticTable : public Table {
 public:
  static constexpr const char* kTypeName = "static lookup table";
  using Table::Table;

  bool is_initialized();
  void Insert(const Tensor& keys, const Tensor& values) override;
  void Remove(const Tensor& keys) override;
  KeysAndValues Export() override;
  void Import(const Tensor& keys, const Tensor& values) override;

 private:
  void CheckAccess(const Tensor& keys, int64_t count) const override;

  bool is_initialized_ = false;
};

// A mutable table that is saved as the buckets of an open-addressing table. They are laid out as
// TensorFlow lays them out, since it reads them back in place.
class DenseTable : public Table {
 public:
  struct Layout {
    Tensor empty_key;
    Tensor deleted_key;  // may be invalid
    int64_t num_buckets;
    float max_load_factor;
  };
  DenseTable(Schema schema, Layout layout);

  void Insert(const Tensor& keys, const Tensor& values) override;
  KeysAndValues Export() override;
  void Import(const Tensor& keys, const Tensor& values) override;

 private:
  void CheckAccess(const Tensor& keys, int64_t count) const override;
  bool IsMarker(const KeyView& key) const;

  Layout layout_;
};

}  // namespace tfcore
