// The index of a V2 checkpoint: a table that says where in the data files each tensor lies.
#pragma once

#include "formats/checkpoint.h"
#include "fs/files.h"

namespace tfcore {

struct BundleIndex {
  struct Location {
    int64_t shard = 0;
    int64_t offset = 0;
    int64_t size = 0;
    uint32_t masked_crc = 0;
  };

  static BundleIndex Read(const std::string& prefix);
  // Throws kInvalidArgument if slices of a tensor overlap. Leaves the file ready to commit.
  void Write(fs::AtomicFile& file) const;

  int64_t num_shards = 0;
  CheckpointReader::Entries entries;
  // By the name of a tensor that is in one piece, or by TensorSlice::Key.
  std::map<std::string, Location, std::less<>> locations;
};

inline std::string IndexPath(const std::string& prefix) { return prefix + ".index"; }
inline std::string DataPath(const std::string& prefix, int64_t shard, int64_t num_shards) {
  return ShardName(prefix + ".data", shard, num_shards);
}

// A string tensor is stored as its lengths (varints), a checksum of those, and then its text.
// This is that checksum, unmasked, which the tensor's own checksum goes on from.
uint32_t ExtendLengthCrc(uint32_t crc, uint64_t length);

}  // namespace tfcore
