// Connectionist temporal classification: `inputs` holds logits of shape [time, batch, classes].
#include "core/op_registry.h"

namespace tfcore {
namespace {

int64_t BatchSize(const ShapeContext& c) {
  return MergeDims(WithRank(c.input(0), 3, "inputs")[1],
                   WithRank(c.input(c.num_inputs() - 1), 1, "sequence_length")[0],
                   "the batch sizes of inputs and sequence_length");
}

void DecoderShape(ShapeContext& c) {
  const int paths = c.num_outputs() / 3;
  for (int i = 0; i < paths; ++i) {
    c.set_output(i, {kUnknownDim, 2});
    c.set_output(paths + i, {kUnknownDim});
    c.set_output(2 * paths + i, {2});
  }
  c.set_output(3 * paths, {BatchSize(c), paths});
}

void LossShape(ShapeContext& c) {
  const int64_t batch = BatchSize(c);
  Merge(c.input(1), {WithRank(c.input(2), 1, "labels_values")[0], 2},
        "the actual and expected shapes of labels_indices");
  c.outputs() = {{batch}, Merge(c.input(0), {kUnknownDim, batch, kUnknownDim})};
}

}  // namespace

TFC_OPS(ctc, ctc) {
  constexpr char kTypes[] = "T: {float, double} = DT_FLOAT";
  ops.Add("CTCGreedyDecoder")
      .In("inputs: T")
      .In("sequence_length: int32")
      .Out("decoded_indices: int64")
      .Out("decoded_values: int64")
      .Out("decoded_shape: int64")
      .Out("log_probability: T")
      .Attr("merge_repeated: bool = false")
      .Attr("blank_index: int = -1")
      .Attr(kTypes)
      .ShapeFn(DecoderShape);
  ops.Add("CTCBeamSearchDecoder")
      .In("inputs: T")
      .In("sequence_length: int32")
      .Out("decoded_indices: top_paths * int64")
      .Out("decoded_values: top_paths * int64")
      .Out("decoded_shape: top_paths * int64")
      .Out("log_probability: T")
      .Attr("beam_width: int >= 1")
      .Attr("top_paths: int >= 1")
      .Attr("merge_repeated: bool = true")
      .Attr(kTypes)
      .ShapeFn(DecoderShape);
  ops.Add("CTCLoss")
      .In("inputs: T")
      .In("labels_indices: int64")
      .In("labels_values: int32")
      .In("sequence_length: int32")
      .Out("loss: T")
      .Out("gradient: T")
      .Attr("preprocess_collapse_repeated: bool = false")
      .Attr("ctc_merge_repeated: bool = true")
      .Attr("ignore_longer_outputs_than_inputs: bool = false")
      .Attr(kTypes)
      .ShapeFn(LossShape);
}

}  // namespace tfcore
