// Sorted string tables in LevelDB's format: a V2 checkpoint's index, and all of a V1 checkpoint.
#pragma once

#include "base/function_ref.h"
#include "fs/files.h"
#include "proto/wire.h"

namespace tfcore {

// Reads blocks as they are needed, and verifies each. Damage is kDataLoss, with a message that
// leaves the path to the caller. Safe to use from many threads.
class SortedTable {
 public:
  using Visitor = FunctionRef<void(std::string_view key, std::string_view value)>;

  explicit SortedTable(const std::string& path);

  void ForEach(Visitor visit) const;
  std::optional<std::string> Find(std::string_view key) const;

 private:
  struct Block {
    std::string limit;  // no key in the block is greater
    uint64_t offset;
    uint64_t size;
  };
  Block TakeHandle(std::string_view& input) const;
  std::string ReadBytes(uint64_t offset, uint64_t size) const;
  void ForEachIn(const Block& block, Visitor visit) const;

  Ref<fs::ReadableFile> file_;
  std::vector<Block> blocks_;
};

// Writes a table, uncompressed.
class SortedTableWriter {
 public:
  explicit SortedTableWriter(fs::AtomicFile& file) : file_(file) {}

  // Keys come in increasing order.
  void Add(std::string_view key, std::string_view value);
  void Finish();

 private:
  struct Block {
    void Add(std::string_view key, std::string_view value);

    std::string entries;
    std::string restarts;
  };
  // Empties the block, and returns its handle.
  std::string Write(Block& block);

  fs::AtomicFile& file_;
  uint64_t offset_ = 0;
  Block data_;
  Block index_;
  std::string last_key_;
};

}  // namespace tfcore
