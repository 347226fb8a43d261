// Reading and writing checkpoints: V2 "bundles" (PREFIX.index and PREFIX.data-*), and the V1
// format.
#pragma once

#include <map>
#include <optional>

#include "formats/tensor_slice.h"

namespace tfcore {

// Values are verified against their checksums as they are read. Damage is kDataLoss, and names the
// file. Safe to use from many threads.
class CheckpointReader : public RefCounted {
 public:
  struct Entry {
    DType dtype = DType::kInvalid;
    Shape shape;
    std::vector<TensorSlice> slices;  // empty if it is stored in one piece
  };
  using Entries = std::map<std::string, Entry, std::less<>>;

  // From a V2 prefix, or else a V1 file or a pattern of them. Throws kNotFound if there is neither.
  static Ref<CheckpointReader> Open(const std::string& path);
  static bool Exists(const std::string& path);

  const Entries& entries() const { return entries_; }
  const Entry& Get(std::string_view name) const;  // throws kNotFound

  Tensor Read(std::string_view name) const;
  // The stored slices need not match the one wanted, so long as they cover it.
  Tensor Read(std::string_view name, const SliceSpec& wanted) const;
  // Read, for many tensors, on the thread pool.
  std::vector<Tensor> ReadAll(const std::vector<std::string>& names) const;

 protected:
  explicit CheckpointReader(std::string path) : path_(std::move(path)) {}

  // One of the entry's slices, or with null the tensor that is stored in one piece.
  virtual Tensor ReadPiece(std::string_view name, const Entry& entry,
                           const TensorSlice* slice) const = 0;

  std::string path_;
  Entries entries_;
};

struct TensorToSave {
  std::string name;
  Tensor value;
  std::optional<SliceSpec> part;  // where the value belongs, if it is one slice of the tensor
};

// These replace a checkpoint atomically: a crash at any moment leaves the old or the new one whole.
void WriteBundle(const std::string& prefix, const std::vector<TensorToSave>& tensors);
void WriteV1Checkpoint(const std::string& path, const std::vector<TensorToSave>& tensors);
// Makes one bundle of several. Their data files move to it, and their indexes are removed.
void MergeBundles(const std::vector<std::string>& prefixes, const std::string& merged_prefix);

// "PREFIX-00001-of-00004".
std::string ShardName(std::string_view prefix, int64_t shard, int64_t num_shards);

}  // namespace tfcore
