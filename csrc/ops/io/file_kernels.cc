#include <algorithm>

#include "core/file_access.h"
#include "core/kernel.h"
#include "fs/files.h"

namespace tfcore {
namespace {

void ReadFile(KernelContext& ctx) {
  const std::string path(ctx.input(0).scalar<TString>("filename").view());
  RequireAccess(ctx.node(), path, Access::kRead);
  ctx.set_output(0, Tensor::String(fs::ReadFile(path)));
}

void WriteFile(KernelContext& ctx) {
  const std::string path(ctx.input(0).scalar<TString>("filename").view());
  const TString& contents = ctx.input(1).scalar<TString>("contents");
  RequireAccess(ctx.node(), path, Access::kWrite);
  // An object store needs no directory, so one is made only if it turns out to be missing.
  try {
    return fs::WriteFile(path, contents);
  } catch (const Error& error) {
    if (error.code() != Code::kNotFound) throw;
  }
  fs::MakeDirectories(fs::DirectoryOf(path));
  fs::WriteFile(path, contents);
}

void MatchingFiles(KernelContext& ctx) {
  ctx.InferShapes();
  std::vector<std::string> paths;
  for (const TString& pattern : ctx.input(0).span<TString>()) {
    RequireAccess(ctx.node(), pattern.view(), Access::kRead);
    const std::vector<std::string> matches = fs::MatchPaths(std::string(pattern.view()));
    const auto added = paths.insert(paths.end(), matches.begin(), matches.end());
    std::inplace_merge(paths.begin(), added, paths.end());
  }
  Tensor& output = ctx.Allocate(0, {static_cast<int64_t>(paths.size())});
  std::copy(paths.begin(), paths.end(), output.data<TString>());
}

}  // namespace

TFC_KERNELS(io, file) {
  TFC_KERNEL(ReadFile, ReadFile);
  TFC_KERNEL(WriteFile, WriteFile);
  TFC_KERNEL(MatchingFiles, MatchingFiles);
}

}  // namespace tfcore
