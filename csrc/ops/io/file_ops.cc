#include "core/op_registry.h"

namespace tfcore {
namespace {

void ReadFileShape(ShapeContext& context) {
  context.set_output(0, WithRank(context.input(0), 0, "filename"));
}

void WriteFileShape(ShapeContext& context) {
  WithRank(context.input(0), 0, "filename");
  WithRank(context.input(1), 0, "contents");
}

void MatchingFilesShape(ShapeContext& context) {
  WithRankAtMost(context.input(0), 1, "pattern");
  context.set_output(0, {kUnknownDim});
}

}  // namespace

TFC_OPS(io, file) {
  ops.Add("ReadFile").In("filename: string").Out("contents: string").ShapeFn(ReadFileShape);
  ops.Add("WriteFile")
      .In("filename: string")
      .In("contents: string")
      .Stateful()
      .ShapeFn(WriteFileShape);
  ops.Add("MatchingFiles")
      .In("pattern: string")
      .Out("filenames: string")
      .ShapeFn(MatchingFilesShape);
}

}  // namespace tfcore
