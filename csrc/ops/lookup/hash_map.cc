#include "ops/lookup/hash_map.h"

#include <bit>

#include "core/copy.h"
#include "ops/common/murmur.h"

namespace tfcore {
namespace {

constexpr int64_t kFree = -1;
constexpr int64_t kFirstCapacity = 8;

int64_t IntegerAt(const Tensor& tensor, int64_t index) {
  return tensor.dtype() == DType::kInt32 ? tensor.data<int32_t>()[index]
                                         : tensor.data<int64_t>()[index];
}

uint64_t HashElement(const Tensor& tensor, int64_t index) {
  if (tensor.dtype() == DType::kString) return MurmurHash(tensor.data<TString>()[index]);
  return IntegerAt(tensor, index);
}

Tensor WithRows(const Tensor& matrix, int64_t rows, int64_t rows_to_keep) {
  Tensor resized(matrix.dtype(), {rows, matrix.dim(1)});
  CopyElements(matrix, 0, resized, 0, rows_to_keep * matrix.dim(1));
  return resized;
}

}  // namespace

bool KeyView::operator==(const KeyView& other) const {
  for (int64_t i = 0; i < width; ++i) {
    const int64_t mine = row * width + i, theirs = other.row * width + i;
    const bool is_equal = tensor.dtype() == DType::kString
                              ? tensor.data<TString>()[mine] == other.tensor.data<TString>()[theirs]
                              : IntegerAt(tensor, mine) == IntegerAt(other.tensor, theirs);
    if (!is_equal) return false;
  }
  return true;
}

uint64_t KeyView::Hash() const {
  if (width == 1) return HashElement(tensor, row);
  uint64_t hash = 0;
  for (int64_t i = row * width; i < (row + 1) * width; ++i) {
    hash ^= HashElement(tensor, i) + 0x9e3779b97f4a7800 + (hash << 10) + (hash >> 4);
  }
  return hash;
}

HashMap::HashMap(DType key_dtype, int64_t key_width, DType value_dtype, int64_t value_width)
    : key_width_(key_width),
      value_width_(value_width),
      keys_(key_dtype, {0, key_width}),
      values_(value_dtype, {0, value_width}) {
  Clear();
}

size_t HashMap::HomeOf(const KeyView& key) const {
  // Integers hash to themselves, so spread them out before taking the top bits.
  return (key.Hash() * 0x9e3779b97f4a7c15) >> (64 - std::countr_zero(buckets_.size()));
}

size_t HashMap::BucketOf(const KeyView& key) const {
  size_t bucket = HomeOf(key);
  while (buckets_[bucket] != kFree && KeyAt(buckets_[bucket]) != key) {
    bucket = (bucket + 1) & (buckets_.size() - 1);
  }
  return bucket;
}

void HashMap::Reserve(int64_t capacity) {
  // Allocate everything first, so that running out of memory leaves the map as it was.
  Tensor keys = WithRows(keys_, capacity, size_);
  Tensor values = WithRows(values_, capacity, size_);
  buckets_ = std::vector<int64_t>(2 * capacity, kFree);
  keys_ = std::move(keys);
  values_ = std::move(values);
  for (int64_t row = 0; row < size_; ++row) buckets_[BucketOf(KeyAt(row))] = row;
}

void HashMap::Put(const KeyView& key, const Tensor& values) {
  if (size_ == keys_.dim(0)) Reserve(2 * size_);
  int64_t& row = buckets_[BucketOf(key)];
  if (row == kFree) {
    CopyElements(key.tensor, key.row * key_width_, keys_, size_ * key_width_, key_width_);
    row = size_++;
  }
  CopyElements(values, key.row * value_width_, values_, row * value_width_, value_width_);
}

void HashMap::Erase(const KeyView& key) {
  size_t hole = BucketOf(key);
  const int64_t row = buckets_[hole];
  if (row == kFree) return;

  // Move back each later entry of the run that a search could no longer reach across the hole.
  const size_t mask = buckets_.size() - 1;
  for (size_t next = (hole + 1) & mask; buckets_[next] != kFree; next = (next + 1) & mask) {
    if (((next - HomeOf(KeyAt(buckets_[next]))) & mask) >= ((next - hole) & mask)) {
      buckets_[hole] = buckets_[next];
      hole = next;
    }
  }
  buckets_[hole] = kFree;

  const int64_t last = --size_;
  if (row == last) return;
  buckets_[BucketOf(KeyAt(last))] = row;
  CopyElements(keys_, last * key_width_, keys_, row * key_width_, key_width_);
  CopyElements(values_, last * value_width_, values_, row * value_width_, value_width_);
}

void HashMap::Clear() {
  size_ = 0;
  Reserve(kFirstCapacity);
}

}  // namespace tfcore
