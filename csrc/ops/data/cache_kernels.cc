// Keeping the elements of the first complete pass, in memory or in a checkpoint.
#include <unistd.h>

#include <cstdio>

#include "core/file_access.h"
#include "formats/checkpoint.h"
#include "fs/files.h"
#include "ops/data/dataset.h"

namespace tfcore {
namespace {

using namespace data;

struct Memory final : RefCounted {
  Mutex mutex;
  Ref<Dataset> complete;
};

Ref<Cursor> BeginInMemory(const Ref<Dataset>& input, const Ref<Memory>& memory) {
  {
    const Lock lock(memory->mutex);
    if (memory->complete) return memory->complete->Begin();
  }
  return MakeCursor([memory, cursor = input->Begin(), size = input->cardinality,
                     kept = std::vector<Element>()](RunEnvironment& run, Element& out) mutable {
    const bool has_element = cursor->Next(run, out);
    if (has_element) kept.push_back(out);
    // A consumer that knows the length may never ask for the end.
    if (!has_element || std::ssize(kept) == size) {
      const Ref<Dataset> complete = DatasetIn({ListDataset({}, std::move(kept))});
      kept.clear();
      const Lock lock(memory->mutex);
      if (!memory->complete) memory->complete = complete;
    }
    return has_element;
  });
}

// As TensorFlow names a component in the file.
std::string KeyOf(int64_t element, size_t component, size_t width) {
  char key[64];
  std::snprintf(key, sizeof key, "%7lld_%*zu", static_cast<long long>(element),
                std::min(static_cast<int>(StrCat(width - 1).size()), 20), component);
  return key;
}

Ref<Cursor> ReadFromFile(const std::string& prefix, size_t width) {
  return MakeCursor([prefix, width, reader = Ref<CheckpointReader>(), is_open = false,
                     next = int64_t{0}](RunEnvironment&, Element& out) mutable {
    if (!std::exchange(is_open, true)) reader = CheckpointReader::Open(prefix);
    if (!reader || !reader->entries().contains(KeyOf(next, 0, width))) return false;
    const int64_t element = next++;
    out.clear();
    for (size_t i = 0; i < width; ++i) out.push_back(reader->Read(KeyOf(element, i, width)));
    return true;
  });
}

// Writes parts of bounded size under names of its own, and merges them at the end.
class FileWriter final : public Cursor {
 public:
  FileWriter(Ref<Cursor> input, std::string prefix)
      : input_(std::move(input)), prefix_(std::move(prefix)) {}
  FileWriter(const FileWriter&) = delete;
  FileWriter& operator=(const FileWriter&) = delete;
  ~FileWriter() override {
    for (const std::string& part : parts_) {
      fs::TryRemove(part + ".index");
      fs::TryRemove(ShardName(part + ".data", 0, 1));
    }
  }

 private:
  static constexpr size_t kPartSize = size_t{64} << 20;

  bool Advance(RunEnvironment& run, Element& out) override {
    if (!input_) return false;
    if (!Pull(input_, run, out)) {
      if (!pending_.empty() || parts_.empty()) WritePart();
      if (!fs::IsFile(prefix_ + ".index")) MergeBundles(parts_, prefix_);
      return false;
    }
    for (size_t i = 0; i < out.size(); ++i) {
      pending_.push_back({KeyOf(count_, i, out.size()), out[i], std::nullopt});
      pending_size_ += sizeof(TensorToSave) + out[i].byte_size();
      if (out[i].dtype() != DType::kString) continue;
      for (const TString& text : out[i].span<TString>()) pending_size_ += text.size();
    }
    ++count_;
    if (pending_size_ > kPartSize) WritePart();
    return true;
  }

  void WritePart() {
    parts_.push_back(
        StrCat(prefix_, "_", getpid(), "_", reinterpret_cast<uintptr_t>(this), "_", parts_.size()));
    Ref<Cursor> input = std::move(input_);  // a failure to write ends the pass
    WriteBundle(parts_.back(), pending_);
    input_ = std::move(input);
    pending_.clear();
    pending_size_ = 0;
  }

  Ref<Cursor> input_;
  const std::string prefix_;
  int64_t count_ = 0;
  std::vector<TensorToSave> pending_;
  size_t pending_size_ = 0;
  std::vector<std::string> parts_;
};

void Cache(KernelContext& ctx) {
  const Ref<Dataset> input = InputDataset(ctx);
  const std::string prefix(ctx.input(1).scalar<TString>("filename").view());
  if (!prefix.empty()) RequireAccess(ctx.node(), prefix, Access::kWrite);
  SetDataset(ctx, input->cardinality, [=, memory = MakeRef<Memory>()]() -> Ref<Cursor> {
    if (prefix.empty()) return BeginInMemory(input, memory);
    if (fs::IsFile(prefix + ".index")) return ReadFromFile(prefix, input->types.size());
    return MakeRef<FileWriter>(input->Begin(), prefix);
  });
}

}  // namespace

TFC_KERNELS(data, cache) {
  TFC_KERNEL(CacheDataset, Cache);
  TFC_KERNEL(CacheDatasetV2, Cache);
}

}  // namespace tfcore
