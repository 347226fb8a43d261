// A table is data blocks, a meta block, an index block and a footer that points at those two.
// A block is entries, the offsets of those whose key is stored whole ("restarts"), and their count.
#include "formats/sorted_table.h"

#include <algorithm>

#include "base/error.h"
#include "formats/crc32c.h"
#include "formats/snappy.h"

namespace tfcore {
namespace {

using proto::AppendFixed;
using proto::AppendVarint;
using proto::TakeBytes;
using proto::TakeFixed;
using proto::TakeVarint;

constexpr uint64_t kMagic = 0xdb4775248b80fb57;
constexpr size_t kFooterSize = 48;
constexpr size_t kTrailerSize = 5;  // after each block: its compression and its checksum
constexpr size_t kBlockSize = 256 << 10;
// Keys share prefixes, so they can outgrow their block. Writers restart every 16 keys.
constexpr size_t kMaxKeyGrowth = 64;

enum Compression : uint8_t { kNone = 0, kSnappy = 1 };

void Check(bool condition, const char* problem) {
  if (!condition) Fail(Code::kDataLoss, problem);
}

void ForEachEntry(std::string_view block, SortedTable::Visitor visit) {
  Check(block.size() >= 4, "a block is too short");
  std::string_view tail = block.substr(block.size() - 4);
  const uint64_t tail_size = 4 * (uint64_t{TakeFixed<uint32_t>(tail)} + 1);
  Check(tail_size <= block.size(), "a block has more restart points than room for them");
  size_t key_budget = kMaxKeyGrowth * block.size();
  block.remove_suffix(tail_size);
  std::string key;
  while (!block.empty()) {
    const uint64_t shared = TakeVarint(block);
    const uint64_t unshared = TakeVarint(block);
    const uint64_t value_size = TakeVarint(block);
    Check(shared <= key.size() && shared <= key_budget, "a block has a malformed key");
    key_budget -= shared;
    key.resize(shared);
    key += TakeBytes(block, unshared);
    visit(key, TakeBytes(block, value_size));
  }
}

}  // namespace

SortedTable::SortedTable(const std::string& path) : file_(fs::Open(path)) {
  Check(file_->size() >= kFooterSize, "it is cut short, or is no checkpoint");
  const std::string footer = ReadBytes(file_->size() - kFooterSize, kFooterSize);
  std::string_view magic = std::string_view(footer).substr(kFooterSize - sizeof(kMagic));
  Check(TakeFixed<uint64_t>(magic) == kMagic, "it is cut short, or is no checkpoint");
  std::string_view handles = footer;
  TakeHandle(handles);
  ForEachIn(TakeHandle(handles), [&](std::string_view key, std::string_view handle) {
    Block block = TakeHandle(handle);
    block.limit = key;
    if (!blocks_.empty()) {
      const Block& last = blocks_.back();
      Check(block.offset >= last.offset + last.size && key >= last.limit,
            "its blocks are out of order");
    }
    blocks_.push_back(std::move(block));
  });
}

SortedTable::Block SortedTable::TakeHandle(std::string_view& input) const {
  const uint64_t offset = TakeVarint(input);
  const uint64_t size = TakeVarint(input);
  const uint64_t room = file_->size() - kFooterSize;
  Check(offset <= room && size <= room - offset, "a block lies beyond the end of the file");
  return {"", offset, size};
}

std::string SortedTable::ReadBytes(uint64_t offset, uint64_t size) const {
  std::string bytes(size, '\0');
  Check(file_->Read(offset, size, bytes.data()) == size, "it is cut short");
  return bytes;
}

void SortedTable::ForEachIn(const Block& block, Visitor visit) const {
  const std::string bytes = ReadBytes(block.offset, block.size + kTrailerSize);
  std::string_view trailer = bytes;
  const std::string_view contents = TakeBytes(trailer, block.size);
  const auto compression = TakeFixed<uint8_t>(trailer);
  Check(TakeFixed<uint32_t>(trailer) == MaskCrc(Crc32c({bytes.data(), block.size + 1})),
        "a block fails its checksum");
  if (compression == kSnappy) return ForEachEntry(SnappyUncompress(contents), visit);
  Check(compression == kNone, "a block has an unknown kind of compression");
  ForEachEntry(contents, visit);
}

void SortedTable::ForEach(Visitor visit) const {
  for (const Block& block : blocks_) ForEachIn(block, visit);
}

std::optional<std::string> SortedTable::Find(std::string_view key) const {
  const auto block = std::partition_point(blocks_.begin(), blocks_.end(),
                                          [&](const Block& each) { return each.limit < key; });
  std::optional<std::string> found;
  if (block == blocks_.end()) return found;
  ForEachIn(*block, [&](std::string_view stored_key, std::string_view value) {
    if (stored_key == key) found = value;
  });
  return found;
}

// Every key is stored whole, and so is a restart.
void SortedTableWriter::Block::Add(std::string_view key, std::string_view value) {
  AppendFixed(restarts, static_cast<uint32_t>(entries.size()));
  AppendVarint(entries, 0);
  AppendVarint(entries, key.size());
  AppendVarint(entries, value.size());
  entries.append(key).append(value);
}

std::string SortedTableWriter::Write(Block& block) {
  if (block.restarts.empty()) AppendFixed<uint32_t>(block.restarts, 0);
  std::string& bytes = block.entries;
  bytes += block.restarts;
  AppendFixed(bytes, static_cast<uint32_t>(block.restarts.size() / 4));
  std::string handle;
  AppendVarint(handle, offset_);
  AppendVarint(handle, bytes.size());
  AppendFixed(bytes, kNone);
  AppendFixed(bytes, MaskCrc(Crc32c(bytes)));
  file_.Append(bytes);
  offset_ += bytes.size();
  block = {};
  return handle;
}

void SortedTableWriter::Add(std::string_view key, std::string_view value) {
  TFC_REQUIRE(value.size() < INT32_MAX, "a value of ", value.size(),
              " bytes is too large for a V1 checkpoint, whose limit is 2 GiB");
  if (data_.entries.size() >= kBlockSize) index_.Add(last_key_, Write(data_));
  data_.Add(key, value);
  last_key_ = key;
}

void SortedTableWriter::Finish() {
  if (!data_.entries.empty()) index_.Add(last_key_, Write(data_));
  Block meta;
  std::string footer = Write(meta);
  footer += Write(index_);
  footer.resize(kFooterSize - sizeof(kMagic));
  AppendFixed(footer, kMagic);
  file_.Append(footer);
  file_.Finish();
}

}  // namespace tfcore
