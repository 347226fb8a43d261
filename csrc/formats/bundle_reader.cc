#include <algorithm>

#include "base/mutex.h"
#include "formats/bundle_index.h"
#include "formats/checkpoint_layout.h"
#include "formats/crc32c.h"
#include "proto/wire.h"

namespace tfcore {
namespace {

using Location = BundleIndex::Location;

// Small enough to be still in the cache when its checksum is taken.
constexpr size_t kChunkSize = 384 << 10;
constexpr int64_t kMostShardsOpenedAtOnce = 64;

void ReadExactly(const fs::ReadableFile& file, uint64_t offset, size_t size, char* out) {
  TFC_REQUIRE(file.Read(offset, size, out) == size, "the file is cut short");
}

void CheckCrc(uint32_t crc, uint32_t masked_crc) {
  TFC_REQUIRE(MaskCrc(crc) == masked_crc, "its checksum does not match");
}

Tensor ReadPlain(const fs::ReadableFile& file, const Location& location, DType dtype,
                 const Shape& shape) {
  const int64_t needed = CheckedMul(shape.num_elements(), static_cast<int64_t>(SizeOf(dtype)));
  TFC_REQUIRE(needed == location.size, "the index gives it ", location.size, " bytes, but ", dtype,
              shape, " takes ", needed);
  Tensor tensor(dtype, shape);
  char* bytes = tensor.data<char>();
  uint32_t crc = 0;
  for (size_t done = 0; done < tensor.byte_size(); done += kChunkSize) {
    const size_t size = std::min(kChunkSize, tensor.byte_size() - done);
    ReadExactly(file, location.offset + done, size, bytes + done);
    crc = Crc32c({bytes + done, size}, crc);
  }
  CheckCrc(crc, location.masked_crc);
  if (dtype == DType::kBool)
    std::replace_if(bytes, bytes + needed, [](char c) { return c != 0; }, 1);
  return tensor;
}

Tensor ReadStrings(const fs::ReadableFile& file, const Location& location, const Shape& shape) {
  TFC_REQUIRE(shape.num_elements() <= location.size, "the index gives it too few bytes");
  std::string bytes(location.size, '\0');
  ReadExactly(file, location.offset, bytes.size(), bytes.data());
  Tensor tensor(DType::kString, shape);
  std::string_view text = bytes;
  uint32_t crc = 0;
  for (int64_t i = 0; i < tensor.size(); ++i) crc = ExtendLengthCrc(crc, proto::TakeVarint(text));
  CheckCrc(Crc32c(text, crc), location.masked_crc);
  CheckCrc(crc, proto::TakeFixed<uint32_t>(text));
  std::string_view lengths = bytes;
  for (TString& item : tensor.span<TString>()) {
    item = proto::TakeBytes(text, proto::TakeVarint(lengths));
  }
  return tensor;
}

class BundleReader final : public CheckpointReader {
 public:
  explicit BundleReader(const std::string& prefix)
      : CheckpointReader(prefix), index_(BundleIndex::Read(prefix)), files_(index_.num_shards) {
    entries_ = std::move(index_.entries);
  }

  // An open file keeps its contents when a save replaces it. Returns whether all are open.
  bool OpenShards() const {
    try {
      for (const auto& [key, location] : index_.locations) {
        if (location.shard < kMostShardsOpenedAtOnce) Shard(location.shard);
      }
    } catch (const Error& error) {
      if (error.code() == Code::kCancelled) throw;
      return false;  // Reading a tensor from that file will say why.
    }
    return true;
  }

  bool IsIndexCurrent() const {
    const BundleIndex current = BundleIndex::Read(path_);
    const auto is_same = [](const auto& a, const auto& b) {
      return a.first == b.first && a.second.masked_crc == b.second.masked_crc;
    };
    return current.num_shards == index_.num_shards &&
           std::equal(current.locations.begin(), current.locations.end(), index_.locations.begin(),
                      index_.locations.end(), is_same);
  }

 private:
  Tensor ReadPiece(std::string_view name, const Entry& entry,
                   const TensorSlice* slice) const override {
    if (kObjectTypes.Has(entry.dtype)) {
      Fail(Code::kUnimplemented, "'", name, "' in ", path_, " cannot be read: its dtype is ",
           entry.dtype);
    }
    const auto found = index_.locations.find(slice ? slice->Key(name) : std::string(name));
    if (found == index_.locations.end()) {
      Fail(Code::kDataLoss, IndexPath(path_), " is damaged: a slice of '", name, "' is missing");
    }
    const Location& location = found->second;
    const Shape shape = slice ? slice->ShapeIn(entry.shape) : entry.shape;
    const fs::ReadableFile& file = Shard(location.shard);
    try {
      const int64_t end = CheckedAdd(location.offset, location.size);
      TFC_REQUIRE(static_cast<uint64_t>(end) <= file.size(), "it ends at byte ", end,
                  ", but the file is cut short at ", file.size());
      return entry.dtype == DType::kString ? ReadStrings(file, location, shape)
                                           : ReadPlain(file, location, entry.dtype, shape);
    } catch (const Error& error) {
      FailDamaged(DataPath(path_, location.shard, index_.num_shards),
                  Error(error.code(), StrCat("tensor '", name, "': ", error.message())));
    }
  }

  const fs::ReadableFile& Shard(int64_t shard) const {
    const Lock lock(mutex_);
    if (!files_[shard]) files_[shard] = fs::Open(DataPath(path_, shard, index_.num_shards));
    return *files_[shard];
  }

  BundleIndex index_;
  mutable Mutex mutex_;
  mutable std::vector<Ref<fs::ReadableFile>> files_;  // opened on first use
};

}  // namespace

Ref<CheckpointReader> OpenBundle(const std::string& prefix) {
  // Only a local file is sure to stay as it was opened.
  if (!fs::SchemeOf(prefix).empty() && fs::SchemeOf(prefix) != "file") {
    return MakeRef<BundleReader>(prefix);
  }
  // A save may come between reading the index and opening the data.
  constexpr int kMostAttempts = 100;
  for (int attempt = 1;; ++attempt) {
    auto reader = MakeRef<BundleReader>(prefix);
    const bool is_settled = reader->OpenShards() || attempt > 2;
    if ((is_settled && reader->IsIndexCurrent()) || attempt == kMostAttempts) return reader;
  }
}

}  // namespace tfcore
