// One kernel serves all the ops that parse Examples and SequenceExamples.
#include "core/copy.h"
#include "core/kernel.h"
#include "ops/parsing/example_rules.h"
#include "ops/parsing/feature_reader.h"

namespace tfcore {
namespace {

// The strings that a node has under a name: in an attribute, one input or a list of inputs.
std::vector<std::string_view> StringsNamed(const KernelContext& ctx, const std::string& name) {
  std::vector<std::string_view> strings;
  if (ctx.node().op->FindAttr(name)) {
    for (const AttrValue& item : ctx.attrs().Get(name).as_list())
      strings.push_back(item.as_string());
  }
  const NodeSpec::Range inputs = OptionalInput(ctx.node(), name);
  for (int i = inputs.begin; i < inputs.end; ++i) {
    const bool is_item = !ctx.node().InputArg(i).number_attr.empty();
    TFC_REQUIRE(!is_item || ctx.input(i).size() == 1, "each of ", name, " must be one string");
    for (const TString& text : ctx.input(i).span<TString>()) strings.push_back(text);
  }
  return strings;
}

int64_t LongestRun(const std::vector<int64_t>& splits) {
  int64_t longest = 0;
  for (size_t i = 1; i < splits.size(); ++i) longest = std::max(longest, splits[i] - splits[i - 1]);
  return longest;
}

// Sets the outputs for one map of features.
class OutputWriter {
 public:
  OutputWriter(KernelContext& ctx, const FeatureOutputs& outputs)
      : ctx_(ctx), outputs_(outputs), batch_(ctx.input(0).shape()), records_(ctx.input(0).size()) {}

  void Run() {
    std::vector<FeatureColumn> columns;
    AddColumns("sparse_keys", outputs_.sparse_values, columns);
    AddColumns("dense_keys", outputs_.dense_values, columns);
    AddColumns("ragged_keys", outputs_.ragged_values, columns);
    ReadFeatures(ctx_.input(0).span<TString>(), outputs_.has_steps(), columns);

    const FeatureColumn* column = columns.data();
    for (int i = 0; i < outputs_.sparse_values.size(); ++i) WriteSparse(*column++, i);
    for (int i = 0; i < outputs_.dense_values.size(); ++i) WriteDense(*column++, i);
    for (int i = 0; i < outputs_.ragged_values.size(); ++i) WriteRagged(*column++, i);
  }

 private:
  void AddColumns(const char* name, NodeSpec::Range values, std::vector<FeatureColumn>& columns) {
    const std::vector<std::string_view> keys = StringsNamed(ctx_, outputs_.prefix + name);
    TFC_REQUIRE(std::ssize(keys) == values.size(), "there are ", keys.size(), " ", outputs_.prefix,
                name, " for ", values.size(), " types");
    int output = values.begin;
    for (std::string_view key : keys) columns.emplace_back(key, ctx_.output_type(output++));
  }

  void SetInts(int output, std::span<const int64_t> values) {
    ctx_.set_output(output, Tensor::FromInts(ctx_.output_type(output), values));
  }

  void WriteSparse(const FeatureColumn& column, int i) {
    const std::vector<int64_t>&records = column.record_splits(), &rows = column.row_splits();
    Shape shape = batch_;
    if (outputs_.has_steps()) shape.Append(LongestRun(records));
    shape.Append(LongestRun(rows));
    auto* index = ctx_.Allocate(outputs_.sparse_indices.begin + i, {rows.back(), shape.rank()})
                      .data<int64_t>();
    for (int64_t record = 0; record < records_; ++record) {
      for (int64_t row = records[record]; row < records[record + 1]; ++row) {
        for (int64_t k = 0; k < rows[row + 1] - rows[row]; ++k) {
          if (!batch_.is_scalar()) *index++ = record;
          if (outputs_.has_steps()) *index++ = row - records[record];
          *index++ = k;
        }
      }
    }
    ctx_.set_output(outputs_.sparse_values.begin + i, column.Values());
    SetInts(outputs_.sparse_shapes.begin + i, shape.dims());
  }

  void WriteRagged(const FeatureColumn& column, int i) {
    ctx_.set_output(outputs_.ragged_values.begin + i, column.Values());
    if (outputs_.has_steps()) SetInts(outputs_.ragged_inner_splits.begin + i, column.row_splits());
    SetInts(outputs_.ragged_splits.begin + i,
            outputs_.has_steps() ? column.record_splits() : column.row_splits());
  }

  void WriteDense(const FeatureColumn& column, int i) {
    const Shape& shape = outputs_.dense_shapes[i];
    const int output = outputs_.dense_values.begin + i;
    if (outputs_.has_steps()) return ctx_.set_output(output, Sequences(column, shape, i));
    const int defaults = ctx_.node().InputRange(outputs_.prefix + "dense_defaults").begin;
    const Tensor& fallback = ctx_.input(defaults + i);
    ctx_.set_output(output, shape.is_fully_known() ? FixedLength(column, shape, fallback)
                                                   : VariableLength(column, shape, fallback));
  }

  static void CheckRowSize(const FeatureColumn& column, int64_t record, int64_t row,
                           const Shape& shape) {
    const int64_t count = column.row_splits()[row + 1] - column.row_splits()[row];
    TFC_REQUIRE(count == shape.num_elements(), "feature '", column.key(), "' of example ", record,
                " has ", count, " values, but its shape is ", shape);
  }

  Tensor FixedLength(const FeatureColumn& column, const Shape& shape,
                     const Tensor& fallback) const {
    TFC_REQUIRE(fallback.size() == 0 || fallback.shape() == shape, "the default of feature '",
                column.key(), "' has shape ", fallback.shape(), ", not ", shape);
    const Tensor values = column.Values();
    const int64_t size = shape.num_elements();
    Tensor dense(values.dtype(), Shape(batch_).Append(shape));
    for (int64_t record = 0; record < records_; ++record) {
      if (column.is_present(record)) {
        CheckRowSize(column, record, record, shape);
        CopyElements(values, column.row_splits()[record], dense, record * size, size);
      } else {
        TFC_REQUIRE(fallback.size() > 0, "example ", record, " lacks feature '", column.key(),
                    "', which has no default");
        CopyElements(fallback, 0, dense, record * size, size);
      }
    }
    return dense;
  }

  Tensor VariableLength(const FeatureColumn& column, Shape shape, const Tensor& padding) const {
    TFC_REQUIRE(padding.size() == 1, "feature '", column.key(),
                "' varies in length, so its default must be one value to pad with, not ", padding);
    const std::vector<int64_t>& rows = column.row_splits();
    const int64_t unit = shape.num_elements(1, shape.rank());
    for (int64_t record = 0; record < records_; ++record) {
      const int64_t count = rows[record + 1] - rows[record];
      TFC_REQUIRE(unit == 0 ? count == 0 : count % unit == 0, "feature '", column.key(),
                  "' of example ", record, " has ", count, " values, which do not fill ", shape);
    }
    const int64_t size = LongestRun(rows);
    shape[0] = unit == 0 ? 0 : size / unit;
    Tensor dense(padding.dtype(), Shape(batch_).Append(shape));
    FillElements(dense.dtype(), padding.data(), dense.data(), dense.size());
    const Tensor values = column.Values();
    for (int64_t record = 0; record < records_; ++record) {
      CopyElements(values, rows[record], dense, record * size, rows[record + 1] - rows[record]);
    }
    return dense;
  }

  // The ops tell either by a flag for each dense feature list, or by listing keys.
  bool MayBeMissing(const FeatureColumn& column, int i) const {
    const std::string name = "feature_list_dense_missing_assumed_empty";
    const NodeSpec::Range input = OptionalInput(ctx_.node(), name);
    if (input.size() > 0 && ctx_.input(input.begin).dtype() == DType::kBool) {
      const Tensor& flags = ctx_.input(input.begin);
      TFC_REQUIRE(flags.size() == outputs_.dense_values.size(), name, " has ", flags.size(),
                  " flags for ", outputs_.dense_values.size(), " keys");
      return flags.data<bool>()[i];
    }
    for (std::string_view key : StringsNamed(ctx_, name)) {
      if (key == column.key()) return true;
    }
    return false;
  }

  // Pads with zeros, and also sets the output of lengths if the op has one.
  Tensor Sequences(const FeatureColumn& column, const Shape& step_shape, int i) {
    const std::vector<int64_t>& records = column.record_splits();
    const bool may_be_missing = MayBeMissing(column, i);
    const int64_t max_steps = LongestRun(records), size = step_shape.num_elements();
    Tensor lengths(DType::kInt64, batch_);
    for (int64_t record = 0; record < records_; ++record) {
      TFC_REQUIRE(column.is_present(record) || may_be_missing, "example ", record,
                  " lacks feature list '", column.key(), "', which may not be missing");
      lengths.data<int64_t>()[record] = records[record + 1] - records[record];
      for (int64_t row = records[record]; row < records[record + 1]; ++row) {
        CheckRowSize(column, record, row, step_shape);
      }
    }
    const Tensor values = column.Values();
    Tensor dense =
        Tensor::Zeros(values.dtype(), Shape(batch_).Append(max_steps).Append(step_shape));
    for (int64_t record = 0; record < records_; ++record) {
      CopyElements(values, records[record] * size, dense, record * max_steps * size,
                   lengths.data<int64_t>()[record] * size);
    }
    if (outputs_.dense_lengths.size() > 0)
      ctx_.set_output(outputs_.dense_lengths.begin + i, lengths);
    return dense;
  }

  KernelContext& ctx_;
  const FeatureOutputs& outputs_;
  const Shape& batch_;
  const int64_t records_;
};

class Parse : public Kernel {
 public:
  explicit Parse(KernelSetup& setup) : maps_(FeatureOutputsOf(setup.node())) {}

  void Compute(KernelContext& ctx) override {
    const Shape batch = BatchShapeOf(ctx.node(), ctx.input(0).shape());
    const NodeSpec::Range names =
        OptionalInput(ctx.node(), maps_.size() == 1 ? "names" : "debug_name");
    if (names.size() > 0 && ctx.input(names.begin).size() > 0) {
      Merge(batch, ctx.input(names.begin).shape(), "the shapes of serialized and of its names");
    }
    for (const FeatureOutputs& outputs : maps_) OutputWriter(ctx, outputs).Run();
  }

 private:
  const std::vector<FeatureOutputs> maps_;
};

}  // namespace

TFC_KERNELS(parsing, example) {
  TFC_KERNEL(ParseExample, Make<Parse>);
  TFC_KERNEL(ParseExampleV2, Make<Parse>);
  TFC_KERNEL(ParseSingleExample, Make<Parse>);
  TFC_KERNEL(ParseSequenceExample, Make<Parse>);
  TFC_KERNEL(ParseSequenceExampleV2, Make<Parse>);
  TFC_KERNEL(ParseSingleSequenceExample, Make<Parse>);
}

}  // namespace tfcore
