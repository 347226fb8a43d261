#pragma once

#include <vector>

#include "core/tensor.h"

namespace tfcore {

// A key: `width` consecutive int32, int64 or string elements, from row `row` of a tensor.
struct KeyView {
  const Tensor& tensor;
  int64_t row;
  int64_t width;

  bool operator==(const KeyView& other) const;
  // The hash that places keys in the saved buckets of a dense table.
  uint64_t Hash() const;
};

// A hash map from keys to rows of values of any dtype. It checks no arguments and takes no lock.
class HashMap {
 public:
  HashMap(DType key_dtype, int64_t key_width, DType value_dtype, int64_t value_width);

  int64_t size() const { return size_; }
  // Matrices with one row for each entry. They are views, which the next change invalidates.
  Tensor keys() const { return keys_.Rows(0, size_); }
  Tensor values() const { return values_.Rows(0, size_); }

  // The row of the key's entry, or -1.
  int64_t Find(const KeyView& key) const { return buckets_[BucketOf(key)]; }
  // Adds or replaces an entry. Its value is the row of `values` that matches the key's.
  void Put(const KeyView& key, const Tensor& values);
  void Erase(const KeyView& key);
  void Clear();

 private:
  KeyView KeyAt(int64_t row) const { return {keys_, row, key_width_}; }
  size_t HomeOf(const KeyView& key) const;
  // The bucket that holds the key, or else the free one in which it belongs.
  size_t BucketOf(const KeyView& key) const;
  void Reserve(int64_t capacity);

  int64_t key_width_;
  int64_t value_width_;
  int64_t size_ = 0;
  Tensor keys_;
  Tensor values_;
  std::vector<int64_t> buckets_;  // rows or -1, probed linearly; at least half are free
};

}  // namespace tfcore
