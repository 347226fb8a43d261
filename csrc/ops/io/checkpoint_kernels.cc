#include "core/file_access.h"
#include "core/kernel.h"
#include "formats/checkpoint.h"
#include "fs/files.h"

namespace tfcore {
namespace {

// The first input of each of these ops, whose shape function checks all the others too.
std::string CheckedPath(const KernelContext& ctx) {
  ctx.InferShapes();
  return std::string(ctx.input(0).data<TString>()->view());
}

// Input 1 has the names, and input 2 the slices unless the values start there.
std::vector<TensorToSave> TensorsToSave(const KernelContext& ctx, int first_value) {
  std::vector<TensorToSave> tensors(ctx.num_inputs() - first_value);
  for (size_t i = 0; i < tensors.size(); ++i) {
    tensors[i].name = ctx.input(1).data<TString>()[i].view();
    tensors[i].value = ctx.input(first_value + static_cast<int>(i));
    const std::string_view spec = first_value > 2 ? ctx.input(2).data<TString>()[i].view() : "";
    if (!spec.empty()) tensors[i].part = SliceSpec::Parse(spec);
  }
  return tensors;
}

void SaveV2(KernelContext& ctx) {
  const std::string prefix = CheckedPath(ctx);
  RequireAccess(ctx.node(), prefix, Access::kWrite);
  WriteBundle(prefix, TensorsToSave(ctx, 3));
}

void SaveV1(KernelContext& ctx) {
  const std::string path = CheckedPath(ctx);
  RequireAccess(ctx.node(), path, Access::kWrite);
  WriteV1Checkpoint(path, TensorsToSave(ctx, ctx.node().InputRange("data").begin));
}

// Serves RestoreV2, Restore and RestoreSlice, each of which reads both formats.
void Restore(KernelContext& ctx) {
  const std::string path = CheckedPath(ctx);
  RequireAccess(ctx.node(), path, Access::kRead);
  const Ref<CheckpointReader> reader = CheckpointReader::Open(path);
  std::vector<std::string> whole_names;
  std::vector<int> whole_outputs;
  for (int i = 0; i < ctx.num_outputs(); ++i) {
    const std::string_view name = ctx.input(1).data<TString>()[i];
    const DType dtype = reader->Get(name).dtype;
    TFC_REQUIRE(dtype == ctx.output_type(i), "'", name, "' is ", dtype, " in ", path, ", but ",
                ctx.output_type(i), " was asked for");
    const std::string_view spec =
        ctx.num_inputs() > 2 ? ctx.input(2).data<TString>()[i].view() : "";
    if (spec.empty()) {
      whole_names.emplace_back(name);
      whole_outputs.push_back(i);
    } else {
      ctx.set_output(i, reader->Read(name, SliceSpec::Parse(spec)));
    }
  }
  std::vector<Tensor> values = reader->ReadAll(whole_names);
  for (size_t i = 0; i < values.size(); ++i) ctx.set_output(whole_outputs[i], std::move(values[i]));
}

void MergeV2Checkpoints(KernelContext& ctx) {
  ctx.InferShapes();
  const std::string destination(ctx.input(1).data<TString>()->view());
  RequireAccess(ctx.node(), destination, Access::kWrite);
  std::vector<std::string> prefixes;
  for (const TString& item : ctx.input(0).span<TString>()) {
    std::string prefix(item.view());
    RequireAccess(ctx.node(), prefix, Access::kWrite);
    if (fs::IsFile(prefix + ".index")) {
      prefixes.push_back(std::move(prefix));
    } else {
      TFC_REQUIRE(ctx.attrs().GetBool("allow_missing_files"), "there is no checkpoint at ", prefix,
                  " to merge");
    }
  }
  TFC_REQUIRE(!prefixes.empty(), "there are no checkpoints to merge into ", destination);
  MergeBundles(prefixes, destination);
  if (!ctx.attrs().GetBool("delete_old_dirs")) return;
  // Only empty folders can be removed.
  for (const std::string& prefix : prefixes) fs::TryRemove(fs::DirectoryOf(prefix));
}

void ShardedFilename(KernelContext& ctx) {
  const std::string base = CheckedPath(ctx);
  ctx.set_output(0, Tensor::String(ShardName(base, ctx.input(1).ToInt(), ctx.input(2).ToInt())));
}

void ShardedFilespec(KernelContext& ctx) {
  const std::string base = CheckedPath(ctx);
  std::string pattern = ShardName(base, 0, ctx.input(1).ToInt());
  ctx.set_output(0, Tensor::String(pattern.replace(base.size() + 1, 5, 5, '?')));
}

}  // namespace

TFC_KERNELS(io, checkpoint) {
  constexpr TypeSet kStorable = kAllTypes - kObjectTypes;
  TFC_KERNEL(SaveV2, SaveV2).Types("dtypes", kStorable);
  TFC_KERNEL(RestoreV2, Restore).Types("dtypes", kStorable);
  TFC_KERNEL(MergeV2Checkpoints, MergeV2Checkpoints);
  TFC_KERNEL(Save, SaveV1).Types("T", kStorable);
  TFC_KERNEL(SaveSlices, SaveV1).Types("T", kStorable);
  TFC_KERNEL(Restore, Restore).Types("dt", kStorable);
  TFC_KERNEL(RestoreSlice, Restore).Types("dt", kStorable);
  TFC_KERNEL(ShardedFilename, ShardedFilename);
  TFC_KERNEL(ShardedFilespec, ShardedFilespec);
}

}  // namespace tfcore
