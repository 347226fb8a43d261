#include "formats/bundle_index.h"

#include "core/codec.h"
#include "formats/checkpoint_layout.h"
#include "formats/crc32c.h"
#include "formats/sorted_table.h"

namespace tfcore {
namespace {

using Entry = CheckpointReader::Entry;
using proto::Writer;

enum HeaderField : uint8_t { kNumShards = 1, kIsBigEndian = 2, kVersion = 3 };
enum EntryField : uint8_t {
  kDType = 1,
  kShape = 2,
  kShard = 3,
  kOffset = 4,
  kSize = 5,
  kCrc = 6,
  kSlices = 7,
};

constexpr int64_t kMaxShards = 99999;

void DecodeHeader(std::string_view bytes, BundleIndex& index) {
  CheckCheckpointVersion(proto::FindBytes(bytes, kVersion));
  if (proto::FindInt(bytes, kIsBigEndian) != 0) {
    Fail(Code::kUnimplemented, "it was written on a big-endian machine");
  }
  index.num_shards = proto::FindInt(bytes, kNumShards);
  TFC_REQUIRE(index.num_shards >= 0 && index.num_shards <= kMaxShards, "it claims to have ",
              index.num_shards, " data files");
}

void DecodeEntry(std::string_view key, std::string_view bytes, BundleIndex& index) {
  Entry entry;
  BundleIndex::Location location;
  for (const proto::Field& field : proto::Fields(bytes)) {
    if (field.number == kDType) entry.dtype = DTypeFromNumber(field.as_int());
    if (field.number == kShape) entry.shape = DecodeShape(field.as_bytes());
    if (field.number == kShard) location.shard = field.as_int();
    if (field.number == kOffset) location.offset = field.as_int();
    if (field.number == kSize) location.size = field.as_int();
    if (field.number == kCrc) location.masked_crc = field.as_fixed32();
    if (field.number == kSlices) entry.slices.push_back(TensorSlice::Decode(field.as_bytes()));
  }
  TFC_REQUIRE(entry.dtype != DType::kInvalid, "an entry has no dtype");
  if (entry.slices.empty()) {
    TFC_REQUIRE(location.shard >= 0 && location.shard < index.num_shards && location.offset >= 0 &&
                    location.size >= 0,
                "an entry points outside the data files");
    index.locations.emplace(key, location);
  }
  const bool is_slice_key = key[0] == '\0';
  if (!is_slice_key) AddEntry(index.entries, key, entry);
}

Writer Describe(DType dtype, const Shape& shape) {
  Writer writer;
  writer.Int(kDType, static_cast<int>(dtype)).Bytes(kShape, EncodeShape(shape));
  return writer;
}

std::string EncodePiece(DType dtype, const Shape& shape, const BundleIndex::Location& location) {
  return Describe(dtype, shape)
      .IntIfSet(kShard, location.shard)
      .IntIfSet(kOffset, location.offset)
      .IntIfSet(kSize, location.size)
      .Fixed32(kCrc, location.masked_crc)
      .Take();
}

}  // namespace

BundleIndex BundleIndex::Read(const std::string& prefix) {
  BundleIndex index;
  try {
    bool has_header = false;
    SortedTable(IndexPath(prefix)).ForEach([&](std::string_view key, std::string_view value) {
      TFC_REQUIRE(key.empty() != has_header, "it does not start with one header");
      has_header = true;
      key.empty() ? DecodeHeader(value, index) : DecodeEntry(key, value, index);
    });
    TFC_REQUIRE(has_header, "it has no header");
  } catch (const Error& error) {
    FailDamaged(IndexPath(prefix), error);
  }
  return index;
}

void BundleIndex::Write(fs::AtomicFile& file) const {
  std::map<std::string, std::string> rows;
  rows[""] = Writer().IntIfSet(kNumShards, num_shards).Bytes(kVersion, CheckpointVersion()).Take();
  const auto add_piece = [&](const std::string& key, DType dtype, const Shape& shape) {
    const auto location = locations.find(key);
    TFC_REQUIRE(location != locations.end(), "a checkpoint lists a slice that it does not hold");
    rows[key] = EncodePiece(dtype, shape, location->second);
  };
  for (const auto& [name, entry] : entries) {
    if (entry.slices.empty()) {
      add_piece(name, entry.dtype, entry.shape);
      continue;
    }
    CheckSlices(name, entry);
    Writer writer = Describe(entry.dtype, entry.shape);
    for (const TensorSlice& slice : entry.slices) {
      writer.Bytes(kSlices, slice.Encode());
      add_piece(slice.Key(name), entry.dtype, slice.ShapeIn(entry.shape));
    }
    rows[name] = writer.Take();
  }
  SortedTableWriter table(file);
  for (const auto& [key, value] : rows) table.Add(key, value);
  table.Finish();
}

uint32_t ExtendLengthCrc(uint32_t crc, uint64_t length) {
  return Crc32c({reinterpret_cast<const char*>(&length), length <= UINT32_MAX ? 4u : 8u}, crc);
}

}  // namespace tfcore
