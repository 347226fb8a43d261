// Checkpoints, Snappy and TFRecord. Checksums are mostly made right, to reach what lies behind
// them.
#include "core/evaluate.h"
#include "core/op_registry.h"
#include "core/resources.h"
#include "formats/checkpoint.h"
#include "formats/crc32c.h"
#include "formats/snappy.h"
#include "formats/sorted_table.h"
#include "fuzz.h"

namespace tfcore::fuzz {
namespace {

using proto::Field;
using proto::Fields;

// An input is a message. A table is given whole, or as blocks, or as rows.
enum CheckpointField : uint8_t { kTable = 1, kBlock = 2, kRow = 3, kShard = 4 };

void AppendRow(std::string& block, std::string_view key, std::string_view value) {
  for (size_t number : {size_t{0}, key.size(), value.size()}) proto::AppendVarint(block, number);
  block.append(key).append(value);
}

// No restart points, and no compression.
constexpr std::string_view kEndOfBlock("\0\0\0\0\0", 5);

// `block` ends with its kind of compression. Returns its handle.
std::string AppendBlock(std::string& table, const std::string& block) {
  std::string handle;
  proto::AppendVarint(handle, table.size());
  proto::AppendVarint(handle, block.size() - 1);
  proto::AppendFixed(table.append(block), MaskCrc(Crc32c(block)));
  return handle;
}

std::string BlockOfRows(std::string_view input) {
  std::string block;
  for (const Field& field : Fields(input)) {
    if (field.number != kRow) continue;
    const proto::MapEntry row(field);
    AppendRow(block, row.key, row.value);
  }
  return block.append(kEndOfBlock);
}

std::string TableOf(std::string_view input) {
  std::string table(proto::FindBytes(input, kTable));
  if (!table.empty()) return table;
  std::string block(proto::FindBytes(input, kBlock));
  std::string index;
  AppendRow(index, "\xff", AppendBlock(table, block.empty() ? BlockOfRows(input) : block));
  const std::string handle = AppendBlock(table, index.append(kEndOfBlock));
  std::string footer = handle + handle;
  footer.resize(40);
  proto::AppendFixed<uint64_t>(footer, 0xdb4775248b80fb57);
  return table + footer;
}

void Checkpoint(std::string_view input) {
  std::vector<std::string_view> shards;
  for (const Field& field : Fields(input)) {
    if (field.number == kShard) shards.push_back(field.as_bytes());
  }
  for (int64_t i = 0; i < std::ssize(shards); ++i) {
    PutFile(ShardName("c.data", i, std::ssize(shards)), std::string(shards[i]));
  }
  // Without data files it is a V1 checkpoint.
  const std::string path = PutFile(shards.empty() ? "c" : "c.index", TableOf(input));
  const auto reader = CheckpointReader::Open(path.substr(0, path.rfind('.')));
  for (const auto& item : reader->entries()) {
    Attempt([&] {
      const Tensor value = reader->Read(item.first);
      Expect(value.dtype() == item.second.dtype && value.shape() == item.second.shape,
             "a tensor is what the index lists");
      if (value.rank() == 0 || value.dim(0) < 2) return;
      SliceSpec rest{value.shape(), TensorSlice::Whole(value.rank())};
      rest.slice.start[0] = 1;
      rest.slice.length[0] = value.dim(0) - 1;
      reader->Read(item.first, rest);
    });
  }
}

// Seeds are whole tables. This takes them apart, so that changes can get past their checksums.
std::string MutateCheckpoint(std::string_view input, Random& random) {
  proto::Writer parts;
  const bool has_table = !proto::FindBytes(input, kTable).empty();
  if (!random.OneIn(has_table ? 2 : 20)) return MutateMessage(input, random);
  for (const Field& field : Fields(input)) {
    if (field.number == kShard) parts.Raw(field.raw);
  }
  if (!has_table) return parts.Bytes(kBlock, MutateBytes(BlockOfRows(input))).Take();
  const SortedTable table(PutFile("table", TableOf(input)));
  table.ForEach([&](std::string_view key, std::string_view row) { parts.Entry(kRow, key, row); });
  return MutateMessage(parts.bytes(), random);
}

void Snappy(std::string_view input) {
  const size_t size = SnappyUncompress(input).size();
  Expect(size == proto::TakeVarint(input), "the result has the declared length");
}

std::vector<Tensor> RunOp(const char* op, const AttrMap& attrs, std::vector<Tensor> inputs) {
  return RunKernelOnce({OpRegistry::Global().Get(op), attrs}, inputs, *MakeRef<ResourceManager>());
}

void MendChecksums(std::string& file) {
  const auto mend = [&](size_t start, uint64_t size) {
    if (file.size() - start < 4 || file.size() - start - 4 < size) return false;
    const uint32_t crc = MaskCrc(Crc32c(std::string_view(file).substr(start, size)));
    std::memcpy(&file[start + size], &crc, sizeof crc);
    return true;
  };
  uint64_t size = 0;
  for (size_t start = 0; mend(start, sizeof size); start += size + 16) {
    std::memcpy(&size, &file[start], sizeof size);
    if (!mend(start + 12, size)) return;
  }
}

// Each record is also parsed as an Example.
void ParseExample(const Tensor& record) {
  const std::vector<DType> types = {DType::kFloat32, DType::kInt64, DType::kString};
  const auto keys = AttrValue::List({"f", "i", "s"});
  const auto shapes = AttrValue::List({Shape{2}, Shape{-1}, Shape{}});
  const AttrMap attrs = {{"num_sparse", 3},        {"sparse_keys", keys},
                         {"dense_keys", keys},     {"sparse_types", AttrValue::Types(types)},
                         {"dense_shapes", shapes}, {"Tdense", AttrValue::Types(types)}};
  RunOp("ParseSingleExample", attrs,
        {record, Tensor::Zeros(types[0], {2}), Tensor::Zeros(types[1], {}), Tensor::String("")});
}

// The first byte chooses between a mended file, a plain one, and the two compressions.
void TfRecord(std::string_view input) {
  constexpr const char* kCompressions[] = {"", "", "ZLIB", "GZIP"};
  const int mode = proto::TakeFixed<uint8_t>(input) % 4;
  std::string file(input);
  if (mode == 0) MendChecksums(file);
  const AttrMap element = {{"output_types", AttrValue::List({DType::kString})},
                           {"output_shapes", AttrValue::List({Shape()})}};
  const Tensor dataset =
      RunOp("TFRecordDataset", {},
            {Tensor::String(PutFile("records", file)), Tensor::String(kCompressions[mode]),
             Tensor::Scalar<int64_t>(0)})[0];
  const Tensor iterator = RunOp("AnonymousIteratorV3", element, {})[0];
  RunOp("MakeIterator", {}, {dataset, iterator});
  for (int count = 0; count < 100; ++count) {
    const Tensor record = RunOp("IteratorGetNext", element, {iterator})[0];
    Attempt([&] { ParseExample(record); });
  }
}

}  // namespace

const Target kCheckpoint{"checkpoint", Checkpoint, MutateCheckpoint};
const Target kSnappy{"snappy", Snappy, nullptr};
const Target kTfRecord{"tfrecord", TfRecord, nullptr};

}  // namespace tfcore::fuzz
