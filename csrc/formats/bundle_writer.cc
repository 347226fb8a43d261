#include "formats/bundle_index.h"
#include "formats/checkpoint_layout.h"
#include "formats/crc32c.h"
#include "fs/drafts.h"
#include "proto/wire.h"

namespace tfcore {
namespace {

// Appends the tensor, and sets the location's size and checksum.
void AppendTensor(const Tensor& tensor, fs::AtomicFile& file, BundleIndex::Location& location) {
  std::string_view bytes(tensor.data<char>(), tensor.byte_size());
  std::string encoded;
  uint32_t crc = 0;
  size_t lengths_size = 0;
  if (tensor.dtype() == DType::kString) {
    for (const TString& item : tensor.span<TString>()) {
      proto::AppendVarint(encoded, item.size());
      crc = ExtendLengthCrc(crc, item.size());
    }
    lengths_size = encoded.size();
    proto::AppendFixed(encoded, MaskCrc(crc));
    for (const TString& item : tensor.span<TString>()) encoded += item.view();
    bytes = encoded;
  }
  file.Append(bytes);
  location.size = static_cast<int64_t>(bytes.size());
  location.masked_crc = MaskCrc(Crc32c(bytes.substr(lengths_size), crc));
}

// 0 if there is no readable bundle.
int64_t CountShards(const std::string& prefix) {
  try {
    return BundleIndex::Read(prefix).num_shards;
  } catch (const Error&) {
    return 0;
  }
}

void RemoveShards(const std::string& prefix, int64_t num_shards) {
  for (int64_t i = 0; i < num_shards; ++i) fs::TryRemove(DataPath(prefix, i, num_shards));
}

// Data files are named after their count, so one more than the true count gives unused names.
// Switches the bundle to links under those, or to copies if the filesystem has no links.
void SwitchToSpareNames(BundleIndex index, const std::vector<std::string>& files,
                        const std::string& prefix) {
  RemoveShards(prefix, ++index.num_shards);
  fs::AtomicFile file(IndexPath(prefix));
  index.Write(file);
  try {
    for (size_t i = 0; i < files.size(); ++i) {
      const std::string spare = DataPath(prefix, static_cast<int64_t>(i), index.num_shards);
      if (!fs::FileSystemFor(prefix).Link(files[i], spare)) fs::ReplaceWithCopy(files[i], spare);
    }
  } catch (const Error&) {
    RemoveShards(prefix, index.num_shards);
    throw;
  }
  fs::SyncDirectory(fs::DirectoryOf(prefix));
  file.Commit();
}

// Moves finished data files to a prefix. The index on disk always describes files that are whole:
// no data file is replaced while the index refers to it.
void Publish(const BundleIndex& index, const std::vector<std::string>& files,
             const std::string& prefix) {
  fs::AtomicFile index_file(IndexPath(prefix));
  index.Write(index_file);
  const fs::DirectoryLock lock(fs::DirectoryOf(prefix));
  const int64_t old_count = CountShards(prefix);
  const bool names_are_in_use = old_count == index.num_shards;
  if (names_are_in_use) SwitchToSpareNames(index, files, prefix);
  for (int64_t i = 0; i < index.num_shards; ++i) {
    fs::Rename(files[i], DataPath(prefix, i, index.num_shards));
  }
  index_file.Commit();
  RemoveShards(prefix, names_are_in_use ? old_count + 1 : old_count);
}

}  // namespace

void WriteBundle(const std::string& prefix, const std::vector<TensorToSave>& tensors) {
  fs::MakeSyncedDirectories(fs::DirectoryOf(prefix));
  fs::RemoveAbandonedDrafts(fs::DirectoryOf(prefix));
  BundleIndex index{.num_shards = 1};
  fs::AtomicFile data(DataPath(prefix, 0, 1));
  BundleIndex::Location location;
  for (const TensorToSave& tensor : tensors) {
    CheckpointReader::Entry entry = EntryFor(tensor);
    // TensorFlow looks for a slice that is the whole tensor under the tensor's own name.
    if (entry.shape == tensor.value.shape()) entry.slices.clear();
    AddEntry(index.entries, tensor.name, entry);
    location.offset += location.size;
    AppendTensor(tensor.value.ToHost(), data, location);
    index.locations[entry.slices.empty() ? tensor.name : entry.slices[0].Key(tensor.name)] =
        location;
  }
  data.Finish();
  Publish(index, {data.draft_path()}, prefix);
}

void MergeBundles(const std::vector<std::string>& prefixes, const std::string& merged_prefix) {
  BundleIndex merged;
  std::vector<std::string> files;
  for (const std::string& prefix : prefixes) {
    const BundleIndex part = BundleIndex::Read(prefix);
    for (const auto& [name, entry] : part.entries) AddEntry(merged.entries, name, entry);
    std::map<int64_t, int64_t> new_shards;  // data files that hold nothing are left out
    for (auto [key, location] : part.locations) {
      const auto [shard, is_new] = new_shards.emplace(location.shard, merged.num_shards);
      if (is_new) {
        files.push_back(DataPath(prefix, location.shard, part.num_shards));
        if (!fs::IsFile(files.back())) Fail(Code::kNotFound, files.back(), " is missing");
        ++merged.num_shards;
      }
      location.shard = shard->second;
      merged.locations[key] = location;
    }
  }
  fs::MakeSyncedDirectories(fs::DirectoryOf(merged_prefix));
  Publish(merged, files, merged_prefix);
  for (const std::string& prefix : prefixes) {
    // A prefix that is the merged one, under any spelling, still has its data.
    if (prefix == merged_prefix || fs::IsFile(DataPath(prefix, 0, merged.num_shards))) continue;
    RemoveShards(prefix, CountShards(prefix));
    fs::TryRemove(IndexPath(prefix));
  }
}

}  // namespace tfcore
