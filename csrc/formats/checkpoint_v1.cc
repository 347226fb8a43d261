// V1 checkpoints: tables of SavedTensorSlices messages. The one under the empty key lists the
// tensors and their slices, and each of the others holds the values of one slice.
#include "core/codec.h"
#include "core/codec_parts.h"
#include "formats/checkpoint_layout.h"
#include "formats/sorted_table.h"

namespace tfcore {
namespace {

using proto::Field;
using proto::Fields;
using proto::FindBytes;
using proto::Writer;

enum RowField : uint8_t { kListing = 1, kData = 2 };
enum ListingField : uint8_t { kTensors = 1, kVersion = 2 };
enum TensorField : uint8_t { kName = 1, kShape = 2, kDType = 3, kSlices = 4 };
enum DataField : uint8_t { kDataName = 1, kDataSlice = 2, kValues = 3 };

Tensor DecodeValues(std::string_view row, DType dtype, const Shape& shape) {
  const std::string_view values = FindBytes(FindBytes(row, kData), kValues);
  TFC_REQUIRE(shape.num_elements() <= static_cast<int64_t>(values.size()),
              "a slice has too few values");
  // The stored TensorProto lacks its first two fields, the dtype and the shape.
  return DecodeTensor(
      Writer().Raw(values).Int(1, static_cast<int>(dtype)).Bytes(2, EncodeShape(shape)).bytes());
}

class V1Reader final : public CheckpointReader {
 public:
  V1Reader(const std::string& pattern, const std::vector<std::string>& files)
      : CheckpointReader(pattern), files_(files) {
    for (const std::string& file : files) {
      try {
        ReadListing(tables_.emplace_back(file));
      } catch (const Error& error) {
        FailDamaged(file, error);
      }
    }
  }

 private:
  void ReadListing(const SortedTable& table) {
    const std::optional<std::string> row = table.Find("");
    TFC_REQUIRE(row.has_value(), "it has no list of tensors");
    for (const Field& field : Fields(FindBytes(*row, kListing))) {
      if (field.number == kVersion) CheckCheckpointVersion(field.as_bytes());
      if (field.number == kTensors) AddTensor(field.as_bytes());
    }
  }

  void AddTensor(std::string_view bytes) {
    const std::string_view name = FindBytes(bytes, kName);
    Entry entry{DTypeFromNumber(proto::FindInt(bytes, kDType)),
                DecodeShape(FindBytes(bytes, kShape))};
    for (const Field& field : Fields(bytes)) {
      if (field.number != kSlices) continue;
      entry.slices.push_back(TensorSlice::Decode(field.as_bytes()));
      file_of_slice_[entry.slices.back().Key(name)] = tables_.size() - 1;
    }
    TFC_REQUIRE(!entry.slices.empty() && entry.dtype != DType::kInvalid, "'", name,
                "' has no dtype or no slices");
    AddEntry(entries_, name, entry);
  }

  Tensor ReadPiece(std::string_view name, const Entry& entry,
                   const TensorSlice* slice) const override {
    const std::string key = slice->Key(name);
    const size_t file = file_of_slice_.at(key);
    try {
      const std::optional<std::string> row = tables_[file].Find(key);
      TFC_REQUIRE(row.has_value(), "a slice of '", name, "' is missing");
      return DecodeValues(*row, entry.dtype, slice->ShapeIn(entry.shape));
    } catch (const Error& error) {
      FailDamaged(files_[file], error);
    }
  }

  std::vector<std::string> files_;
  std::vector<SortedTable> tables_;
  std::map<std::string, size_t> file_of_slice_;
};

std::string EncodeListing(const CheckpointReader::Entries& entries) {
  Writer listing;
  for (const auto& [name, entry] : entries) {
    CheckSlices(name, entry);
    Writer tensor;
    tensor.Bytes(kName, name).Bytes(kShape, EncodeShape(entry.shape));
    tensor.Int(kDType, static_cast<int>(entry.dtype));
    for (const TensorSlice& slice : entry.slices) tensor.Bytes(kSlices, slice.Encode());
    listing.Bytes(kTensors, tensor.bytes());
  }
  return Writer().Bytes(kListing, listing.Bytes(kVersion, CheckpointVersion()).bytes()).Take();
}

TensorSlice SliceOf(const TensorToSave& tensor) {
  return tensor.part ? tensor.part->slice : TensorSlice::Whole(tensor.value.rank());
}

}  // namespace

Ref<CheckpointReader> OpenV1Checkpoint(const std::string& pattern,
                                       const std::vector<std::string>& files) {
  return MakeRef<V1Reader>(pattern, files);
}

void WriteV1Checkpoint(const std::string& path, const std::vector<TensorToSave>& tensors) {
  CheckpointReader::Entries entries;
  std::map<std::string, size_t> tensor_of_key;
  for (size_t i = 0; i < tensors.size(); ++i) {
    CheckpointReader::Entry entry = EntryFor(tensors[i]);
    entry.slices = {SliceOf(tensors[i])};
    AddEntry(entries, tensors[i].name, entry);
    tensor_of_key[entry.slices[0].Key(tensors[i].name)] = i;
  }
  fs::AtomicFile file(path);
  SortedTableWriter table(file);
  table.Add("", EncodeListing(entries));
  for (const auto& [key, i] : tensor_of_key) {
    Writer data;
    data.Bytes(kDataName, tensors[i].name).Bytes(kDataSlice, SliceOf(tensors[i]).Encode());
    data.Bytes(kValues, EncodeListedValues(tensors[i].value.ToHost()));
    table.Add(key, Writer().Bytes(kData, data.bytes()).bytes());
  }
  table.Finish();
  file.Commit();
}

}  // namespace tfcore
