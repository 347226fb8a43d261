#include "formats/checkpoint.h"

#include <cstdio>

#include "base/thread_pool.h"
#include "core/copy.h"
#include "formats/checkpoint_layout.h"
#include "formats/mixups.h"
#include "fs/files.h"
#include "proto/wire.h"

namespace tfcore {
namespace {

constexpr int kFormatVersion = 1;
enum VersionField : uint8_t { kProducer = 1, kMinConsumer = 2 };

// Checking that slices do not overlap takes quadratic time.
constexpr size_t kMaxSlices = 4096;

// Where `part` starts in a tensor that holds `box`, in bytes.
size_t OffsetOf(const TensorSlice& part, const TensorSlice& box, const Shape& strides,
                DType dtype) {
  int64_t offset = 0;
  for (int axis = 0; axis < strides.rank(); ++axis) {
    offset += (part.start[axis] - box.start[axis]) * strides[axis];
  }
  return static_cast<size_t>(offset) * SizeOf(dtype);
}

// The prefix, if the path names one of a bundle's own files; else empty.
std::string BundlePrefixOf(const std::string& path) {
  const size_t dot = path.rfind('.');
  if (dot == path.npos) return "";
  const std::string_view suffix = std::string_view(path).substr(dot);
  const bool is_part = suffix == ".index" || suffix == ".meta" || suffix.starts_with(".data-");
  return is_part && fs::IsFile(path.substr(0, dot) + ".index") ? path.substr(0, dot) : "";
}

// TensorFlow 1 names the files of a checkpoint by a pattern. Whatever exists under its very name,
// be it the file or its directory, is not taken for one.
std::vector<std::string> V1Files(const std::string& path) {
  if (fs::IsFile(path)) return {path};
  const std::string directory = fs::DirectoryOf(path);
  const size_t literal =
      fs::IsDirectory(directory.empty() ? "." : directory) ? directory.size() : 0;
  const size_t shards = path.rfind(
      "-?????"
      "-of-");
  std::string pattern;
  for (size_t i = 0; i < path.size(); ++i) {
    const bool is_literal =
        i < literal || (literal == directory.size() && shards != path.npos && i < shards);
    if (is_literal && std::string_view("*?[\\").find(path[i]) != path.npos) pattern += '\\';
    pattern += path[i];
  }
  std::vector<std::string> files = fs::MatchPaths(pattern);
  std::erase_if(files, [](const std::string& file) {
    return fs::IsDirectory(file) || !BundlePrefixOf(file).empty();
  });
  return files;
}

}  // namespace

bool CheckpointReader::Exists(const std::string& path) {
  return fs::IsFile(path + ".index") || !V1Files(path).empty();
}

Ref<CheckpointReader> CheckpointReader::Open(const std::string& path) {
  if (fs::IsFile(path + ".index")) return OpenBundle(path);
  if (const std::string prefix = BundlePrefixOf(path); !prefix.empty()) {
    Fail(Code::kDataLoss, path, " is only one file of a checkpoint. Use its prefix, ", prefix);
  }
  const std::vector<std::string> files = V1Files(path);
  if (files.empty()) {
    Fail(Code::kNotFound, "there is no checkpoint at ", path, ": no such file, and no ", path,
         ".index");
  }
  return OpenV1Checkpoint(path, files);
}

const CheckpointReader::Entry& CheckpointReader::Get(std::string_view name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) {
    Fail(Code::kNotFound, "the checkpoint ", path_, " has no tensor named '", name, "'");
  }
  return found->second;
}

Tensor CheckpointReader::Read(std::string_view name) const {
  const Entry& entry = Get(name);
  return Read(name, {entry.shape, TensorSlice::Whole(entry.shape.rank())});
}

Tensor CheckpointReader::Read(std::string_view name, const SliceSpec& wanted) const {
  const Entry& entry = Get(name);
  TFC_REQUIRE(wanted.whole == entry.shape, "'", name, "' has shape ", entry.shape, " in ", path_,
              ", but a slice of ", wanted.whole, " was asked for");
  try {
    CheckSlices(name, entry);
  } catch (const Error& error) {
    Fail(Code::kDataLoss, path_, " is damaged: ", error.message());
  }
  const Shape shape = wanted.slice.ShapeIn(entry.shape);
  const TensorSlice whole = TensorSlice::Whole(shape.rank());

  // Pieces are read before the result is allocated, so that a false shape costs no memory.
  std::vector<std::pair<const TensorSlice*, Tensor>> pieces;
  int64_t covered = 0;
  if (entry.slices.empty()) {
    pieces.emplace_back(&whole, ReadPiece(name, entry, nullptr));
    covered = shape.num_elements();
  }
  for (const TensorSlice& slice : entry.slices) {
    const int64_t common = slice.Intersect(wanted.slice, entry.shape).length.num_elements();
    if (common > 0) pieces.emplace_back(&slice, ReadPiece(name, entry, &slice));
    covered += common;
  }
  if (covered != shape.num_elements()) {
    Fail(Code::kNotFound, "the checkpoint ", path_, " holds only part of '", name, "'");
  }
  if (pieces.size() == 1 && pieces[0].second.shape() == shape) return pieces[0].second;

  Tensor result(entry.dtype, shape);
  if (result.size() == 0) return result;
  const Shape strides = StridesOf(shape);
  for (const auto& [slice, piece] : pieces) {
    const TensorSlice common = slice->Intersect(wanted.slice, entry.shape);
    const Shape piece_strides = StridesOf(piece.shape());
    CopyStrided(entry.dtype, common.length.dims(),
                piece.data<char>() + OffsetOf(common, *slice, piece_strides, entry.dtype),
                piece_strides.dims(),
                result.data<char>() + OffsetOf(common, wanted.slice, strides, entry.dtype),
                strides.dims());
  }
  return result;
}

std::vector<Tensor> CheckpointReader::ReadAll(const std::vector<std::string>& names) const {
  // Small checkpoints are not worth starting threads for.
  constexpr double kParallelBytes = 4 << 20;
  double bytes = 0;
  for (const std::string& name : names) {
    const Entry& entry = Get(name);
    bytes +=
        static_cast<double>(entry.shape.num_elements()) * static_cast<double>(SizeOf(entry.dtype));
  }
  std::vector<Tensor> tensors(names.size());
  const auto count = static_cast<int64_t>(names.size());
  const auto read = [&](int64_t i) { tensors[i] = Read(names[i]); };
  if (bytes >= kParallelBytes) {
    ParallelTasks(count, read);
  } else {
    for (int64_t i = 0; i < count; ++i) read(i);
  }
  return tensors;
}

std::string ShardName(std::string_view prefix, int64_t shard, int64_t num_shards) {
  char suffix[64];
  std::snprintf(suffix, sizeof(suffix), "-%05lld-of-%05lld", static_cast<long long>(shard),
                static_cast<long long>(num_shards));
  return std::string(prefix) + suffix;
}

void FailDamaged(const std::string& path, const Error& error) {
  if (error.code() == Code::kUnimplemented) Fail(error.code(), path, ": ", error.message());
  if (error.code() != Code::kDataLoss && error.code() != Code::kInvalidArgument) throw;
  FailUnreadable(path, error.message());
}

std::string CheckpointVersion() { return proto::Writer().Int(kProducer, kFormatVersion).Take(); }

void CheckCheckpointVersion(std::string_view version_def) {
  const int64_t needed = proto::FindInt(version_def, kMinConsumer);
  if (needed > kFormatVersion) {
    Fail(Code::kUnimplemented, "it needs version ", needed, " of the checkpoint format");
  }
}

void AddEntry(CheckpointReader::Entries& entries, std::string_view name,
              const CheckpointReader::Entry& entry) {
  TFC_REQUIRE(entry.shape.is_fully_known(), "'", name, "' has the incomplete shape ", entry.shape);
  const auto [position, is_new] = entries.emplace(name, entry);
  if (is_new) return;
  CheckpointReader::Entry& known = position->second;
  TFC_REQUIRE(!known.slices.empty() && !entry.slices.empty(), "'", name, "' is given twice");
  TFC_REQUIRE(known.dtype == entry.dtype && known.shape == entry.shape, "slices of '", name,
              "' belong to both ", known.dtype, known.shape, " and ", entry.dtype, entry.shape);
  known.slices.insert(known.slices.end(), entry.slices.begin(), entry.slices.end());
}

void CheckSlices(std::string_view name, const CheckpointReader::Entry& entry) {
  const std::vector<TensorSlice>& slices = entry.slices;
  TFC_REQUIRE(slices.size() <= kMaxSlices, "'", name, "' has more than ", kMaxSlices, " slices");
  for (size_t i = 0; i < slices.size(); ++i) {
    TFC_REQUIRE(slices[i].FitsIn(entry.shape), "a slice of '", name, "' does not fit its shape");
    for (size_t j = 0; j < i; ++j) {
      TFC_REQUIRE(slices[i].Intersect(slices[j], entry.shape).length.num_elements() == 0,
                  "slices of '", name, "' overlap");
    }
  }
}

CheckpointReader::Entry EntryFor(const TensorToSave& tensor) {
  const Tensor& value = tensor.value;
  TFC_REQUIRE(!tensor.name.empty() && tensor.name[0] != '\0',
              "a tensor's name in a checkpoint cannot be empty or start with NUL");
  if (kObjectTypes.Has(value.dtype())) {
    Fail(Code::kUnimplemented, "'", tensor.name, "' cannot be saved: its dtype is ", value.dtype());
  }
  if (!tensor.part) return {value.dtype(), value.shape(), {}};
  const Shape shape = tensor.part->slice.ShapeIn(tensor.part->whole);
  TFC_REQUIRE(shape == value.shape(), "a slice of '", tensor.name, "' has shape ", shape,
              ", but its value has shape ", value.shape());
  return {value.dtype(), tensor.part->whole, {tensor.part->slice}};
}

}  // namespace tfcore
