// Raw bytes, CSV records and serialized tensors.
#include <algorithm>

#include "core/codec.h"
#include "core/copy.h"
#include "core/kernel.h"
#include "ops/common/text.h"

namespace tfcore {
namespace {

// Sets output 0 to the first `length` bytes of each string, padded with zeros.
void DecodeBytes(KernelContext& ctx, size_t length) {
  const Tensor& input = ctx.input(0);
  const DType dtype = ctx.output_type(0);
  const size_t width = SizeOf(dtype);
  TFC_REQUIRE(length % width == 0, length, " bytes are not a whole number of ", dtype, " values");
  Tensor output =
      Tensor::Zeros(dtype, Shape(input.shape()).Append(static_cast<int64_t>(length / width)));
  char* const begin = output.data<char>();
  char* const end = begin + output.byte_size();
  for (int64_t i = 0; i < input.size(); ++i)
    input.data<TString>()[i].view().copy(begin + i * length, length);

  if (!ctx.attrs().GetBool("little_endian")) {
    const size_t part = kComplexTypes.Has(dtype) ? width / 2 : width;
    for (char* number = begin; number != end; number += part) std::reverse(number, number + part);
  }
  if (dtype == DType::kBool) std::replace_if(begin, end, [](char byte) { return byte != 0; }, 1);
  ctx.set_output(0, std::move(output));
}

void DecodeRaw(KernelContext& ctx) {
  const std::span<const TString> strings = ctx.input(0).span<TString>();
  const size_t length = strings.empty() ? 0 : strings[0].size();
  for (const TString& bytes : strings) {
    TFC_REQUIRE(bytes.size() == length, "the strings must have one size, but have ", length,
                " and ", bytes.size(), " bytes");
  }
  DecodeBytes(ctx, length);
}

void DecodePaddedRaw(KernelContext& ctx) {
  ctx.InferShapes();
  DecodeBytes(ctx, ctx.input(1).ToInt());
}

class DecodeCsv : public Kernel {
 public:
  explicit DecodeCsv(KernelSetup& setup)
      : delimiter_(setup.attrs().GetString("field_delim")),
        missing_(setup.attrs().GetString("na_value")),
        has_quotes_(setup.attrs().GetBool("use_quote_delim")),
        selected_(setup.attrs().GetInts("select_cols")) {
    TFC_REQUIRE(delimiter_.size() == 1, "field_delim must be one byte, but is '", delimiter_, "'");
    TFC_REQUIRE(selected_.empty() || selected_.size() == setup.node().output_types.size(),
                "select_cols must be empty, or list a column for each default");
    int64_t previous = -1;
    for (int64_t column : selected_) {
      TFC_REQUIRE(column > std::exchange(previous, column), "select_cols must rise from 0 or more");
    }
  }

  void Compute(KernelContext& ctx) override {
    const std::vector<Shape> shapes = ctx.InferShapes();
    for (int k = 0; k < ctx.num_outputs(); ++k) ctx.Allocate(k, shapes[k]);
    for (int64_t i = 0; i < ctx.input(0).size(); ++i) {
      const std::vector<std::string> fields = Fields(ctx.input(0).data<TString>()[i], i);
      TFC_REQUIRE(std::ssize(fields) == ctx.num_outputs(), "record ", i, " has ", fields.size(),
                  " fields, not ", ctx.num_outputs());
      for (int k = 0; k < ctx.num_outputs(); ++k) {
        if (fields[k].empty() || fields[k] == missing_) {
          TFC_REQUIRE(ctx.input(k + 1).size() == 1, "record ", i, " lacks field ", k,
                      ", which has no default");
          CopyElements(ctx.input(k + 1), 0, ctx.output(k), i, 1);
        } else {
          TFC_REQUIRE(ParseElement(fields[k], ctx.output(k), i), "field ", k, " of record ", i,
                      " is not a valid ", ctx.output_type(k), ": '", fields[k], "'");
        }
      }
    }
  }

 private:
  // The selected fields. What follows the last of them is not read.
  std::vector<std::string> Fields(std::string_view rest, int64_t record) const {
    std::vector<std::string> fields;
    if (rest.find_first_not_of("\r\n") == std::string_view::npos) return fields;
    for (int64_t column = 0; selected_.empty() || fields.size() < selected_.size(); ++column) {
      rest.remove_prefix(std::min(rest.find_first_not_of("\r\n"), rest.size()));
      std::string field =
          has_quotes_ && rest.starts_with('"') ? TakeQuoted(rest, record) : TakePlain(rest, record);
      if (selected_.empty() || selected_[fields.size()] == column)
        fields.push_back(std::move(field));
      if (rest.empty()) break;
      rest.remove_prefix(1);
    }
    return fields;
  }

  // These two stop at the delimiter or the end.
  std::string TakePlain(std::string_view& rest, int64_t record) const {
    const std::string_view field = rest.substr(0, rest.find(delimiter_));
    TFC_REQUIRE(field.find_first_of(has_quotes_ ? "\r\n\"" : "\r\n") == std::string_view::npos,
                "record ", record, " has a line break or a quote in the unquoted field '", field,
                "'");
    rest.remove_prefix(field.size());
    return std::string(field);
  }

  std::string TakeQuoted(std::string_view& rest, int64_t record) const {
    std::string field;
    for (;; field += '"') {
      const size_t quote = rest.find('"', 1);
      TFC_REQUIRE(quote != std::string_view::npos, "record ", record, " has an unclosed quote");
      field += rest.substr(1, quote - 1);
      rest.remove_prefix(quote + 1);
      if (rest.empty() || rest.starts_with(delimiter_)) return field;
      TFC_REQUIRE(rest[0] == '"', "record ", record,
                  " has a quote inside a quoted field; double it");
    }
  }

  const std::string delimiter_;
  const std::string missing_;
  const bool has_quotes_;
  const std::vector<int64_t> selected_;
};

void ParseTensor(KernelContext& ctx) {
  const std::string_view bytes = ctx.input(0).scalar<TString>("serialized");
  Tensor tensor;
  try {
    tensor = DecodeTensor(bytes);
  } catch (const Error& error) {
    if (error.code() != Code::kDataLoss) throw;
    Fail(Code::kInvalidArgument, "serialized is not a TensorProto: ", error.message());
  }
  TFC_REQUIRE(tensor.dtype() == ctx.output_type(0), "the serialized tensor is ", tensor,
              ", but out_type is ", ctx.output_type(0));
  ctx.set_output(0, std::move(tensor));
}

void SerializeTensor(KernelContext& ctx) {
  ctx.set_output(0, Tensor::String(EncodeTensor(ctx.input(0))));
}

}  // namespace

TFC_KERNELS(parsing, decode) {
  TFC_KERNEL(DecodeRaw, DecodeRaw);
  TFC_KERNEL(DecodePaddedRaw, DecodePaddedRaw);
  TFC_KERNEL(DecodeCSV, Make<DecodeCsv>);
  TFC_KERNEL(ParseTensor, ParseTensor);
  TFC_KERNEL(SerializeTensor, SerializeTensor).Types("T", kAllTypes - kObjectTypes);
}

}  // namespace tfcore
