// TensorShapeProto and TensorProto.
#include <algorithm>
#include <cstring>

#include "core/codec.h"
#include "core/codec_parts.h"
#include "core/copy.h"

namespace tfcore {
namespace {

using proto::Field;
using proto::Fields;
using proto::WireType;

enum ShapeField : uint8_t { kDim = 2, kUnknownRank = 3 };
enum TensorField : uint8_t {
  kDType = 1,
  kShape = 2,
  kContent = 4,
  kFloatValues = 5,
  kDoubleValues = 6,
  kIntValues = 7,
  kStringValues = 8,
  kComplex64Values = 9,
  kInt64Values = 10,
  kBoolValues = 11,
  kComplex128Values = 12,
  kHalfValues = 13,
  kResourceValues = 14,
  kVariantValues = 15,
  kUInt32Values = 16,
  kUInt64Values = 17,
  kFloat8Values = 18,
};

constexpr TypeSet kSignExtendedTypes =
    kSignedTypes | DType::kQInt8 | DType::kQInt16 | DType::kQInt32;

// A few bytes can ask for any number of repeats of one value.
constexpr int64_t kMaxRepeatedBytes = int64_t{1} << 32;

// Where a dtype's values go when they are listed one by one.
struct ValueField {
  TensorField number;
  WireType type;
};

ValueField ValueFieldOf(DType dtype) {
  switch (dtype) {
    case DType::kFloat32:
      return {kFloatValues, WireType::kFixed32};
    case DType::kFloat64:
      return {kDoubleValues, WireType::kFixed64};
    case DType::kComplex64:
      return {kComplex64Values, WireType::kFixed32};
    case DType::kComplex128:
      return {kComplex128Values, WireType::kFixed64};
    case DType::kInt64:
      return {kInt64Values, WireType::kVarint};
    case DType::kUInt32:
      return {kUInt32Values, WireType::kVarint};
    case DType::kUInt64:
      return {kUInt64Values, WireType::kVarint};
    case DType::kBool:
      return {kBoolValues, WireType::kVarint};
    case DType::kFloat16:
    case DType::kBFloat16:
      return {kHalfValues, WireType::kVarint};
    case DType::kFloat8E5M2:
    case DType::kFloat8E4M3Fn:
    case DType::kFloat8E4M3Fnuz:
    case DType::kFloat8E4M3B11Fnuz:
    case DType::kFloat8E5M2Fnuz:
    case DType::kFloat4E2M1Fn:
      return {kFloat8Values, WireType::kBytes};
    default:
      return {kIntValues, WireType::kVarint};
  }
}

// Copies the listed values into the tensor, dropping any that do not fit. Returns how many it has.
int64_t ReadNumbers(std::string_view bytes, Tensor& tensor) {
  const ValueField source = ValueFieldOf(tensor.dtype());
  const size_t width = SizeOf(tensor.dtype());
  const size_t capacity = tensor.byte_size();
  char* out = tensor.data<char>();
  size_t filled = 0;
  for (const Field& field : Fields(bytes)) {
    if (field.number != source.number) continue;
    std::string_view values = field.as_packed(source.type);
    if (source.type != WireType::kVarint) {
      filled += values.copy(out + filled, capacity - filled);
      continue;
    }
    for (; !values.empty() && filled < capacity; filled += width) {
      uint64_t value = proto::TakeVarint(values);
      if (tensor.dtype() == DType::kBool) value = value != 0 ? 1 : 0;
      std::memcpy(out + filled, &value, width);
    }
  }
  return static_cast<int64_t>(filled / width);
}

int64_t ReadStrings(std::string_view bytes, Tensor& tensor) {
  int64_t count = 0;
  for (const Field& field : Fields(bytes)) {
    if (field.number == kStringValues && count < tensor.size()) {
      tensor.data<TString>()[count++] = field.as_bytes();
    }
  }
  return count;
}

Tensor FromListedValues(std::string_view bytes, DType dtype, const Shape& shape) {
  const auto width = static_cast<int64_t>(SizeOf(dtype));
  const int64_t repeats = shape.num_elements() - static_cast<int64_t>(bytes.size());
  TFC_REQUIRE(repeats <= kMaxRepeatedBytes / width, "a stored tensor of shape ", shape,
              " repeats one value over more than 4 GiB");
  Tensor tensor(dtype, shape);
  if (tensor.size() == 0 || kObjectTypes.Has(dtype)) return tensor;
  const bool is_string = dtype == DType::kString;
  const int64_t count = is_string ? ReadStrings(bytes, tensor) : ReadNumbers(bytes, tensor);
  char* rest = tensor.data<char>() + count * width;
  if (count > 0) {
    const auto text =
        static_cast<int64_t>(is_string ? tensor.data<TString>()[count - 1].size() : 1);
    TFC_REQUIRE(CheckedMul(text, tensor.size() - count) <= kMaxRepeatedBytes,
                "a stored tensor of shape ", shape, " repeats one string over more than 4 GiB");
    FillElements(dtype, rest - width, rest, tensor.size() - count);
  } else if (!is_string) {
    std::memset(rest, 0, tensor.byte_size());
  }
  return tensor;
}

// All the lengths, as varints, come before all the text.
Tensor StringsFromContent(std::string_view content, const Shape& shape) {
  TFC_REQUIRE(shape.num_elements() <= static_cast<int64_t>(content.size()), "a stored tensor has ",
              content.size(), " bytes, too few for strings of shape ", shape);
  Tensor tensor(DType::kString, shape);
  std::string_view text = content;
  for (int64_t i = 0; i < tensor.size(); ++i) proto::TakeVarint(text);
  for (TString& item : tensor.span<TString>()) {
    item = proto::TakeBytes(text, proto::TakeVarint(content));
  }
  return tensor;
}

Tensor FromContent(std::string_view content, DType dtype, const Shape& shape) {
  if (dtype == DType::kString) return StringsFromContent(content, shape);
  const int64_t needed = CheckedMul(shape.num_elements(), static_cast<int64_t>(SizeOf(dtype)));
  TFC_REQUIRE(needed == static_cast<int64_t>(content.size()), "a stored tensor has ",
              content.size(), " bytes, but ", dtype, shape, " takes ", needed);
  Tensor tensor(dtype, shape);
  if (dtype == DType::kBool) {
    std::transform(content.begin(), content.end(), tensor.data<bool>(),
                   [](char byte) { return byte != 0; });
  } else {
    content.copy(tensor.data<char>(), content.size());
  }
  return tensor;
}

}  // namespace

Shape DecodeShape(std::string_view tensor_shape_proto) {
  Shape shape;
  for (const Field& field : Fields(tensor_shape_proto)) {
    if (field.number == kUnknownRank && field.as_bool()) return Shape::Unknown();
    if (field.number != kDim) continue;
    TFC_REQUIRE(shape.rank() < kMaxRank, "a stored shape has more than ", kMaxRank, " dimensions");
    // Optimised graphs number their unknown dimensions from -2 down.
    shape.Append(std::max(proto::FindInt(field.as_bytes(), 1), kUnknownDim));
  }
  return shape;
}

std::string EncodeShape(const Shape& shape) {
  proto::Writer writer;
  for (int64_t size : shape) writer.Bytes(kDim, proto::Writer().IntIfSet(1, size).bytes());
  return writer.IntIfSet(kUnknownRank, shape.has_rank() ? 0 : 1).Take();
}

Shape DecodeTensorShape(std::string_view tensor_proto) {
  Shape shape = DecodeShape(proto::FindBytes(tensor_proto, kShape));
  TFC_REQUIRE(shape.is_fully_known(), "a stored tensor has the incomplete shape ", shape);
  return shape;
}

Tensor DecodeTensor(std::string_view tensor_proto) {
  int64_t dtype_number = 0;
  std::string_view content;
  bool has_objects = false;
  for (const Field& field : Fields(tensor_proto)) {
    if (field.number == kDType) dtype_number = field.as_int();
    if (field.number == kContent) content = field.as_bytes();
    has_objects |= field.number == kResourceValues || field.number == kVariantValues;
  }
  TFC_REQUIRE(dtype_number != 0, "a stored tensor has no dtype");
  const DType dtype = DTypeFromNumber(dtype_number);
  if (kObjectTypes.Has(dtype) && (has_objects || !content.empty())) {
    Fail(Code::kUnimplemented, "stored tensors of dtype ", dtype, " cannot be read");
  }
  const Shape shape = DecodeTensorShape(tensor_proto);
  return content.empty() ? FromListedValues(tensor_proto, dtype, shape)
                         : FromContent(content, dtype, shape);
}

std::string EncodeListedValues(const Tensor& tensor) {
  proto::Writer writer;
  if (tensor.dtype() == DType::kString) {
    for (const TString& item : tensor.span<TString>()) writer.Bytes(kStringValues, item);
    return writer.Take();
  }
  const ValueField target = ValueFieldOf(tensor.dtype());
  const std::string_view bytes(tensor.data<char>(), tensor.byte_size());
  if (target.type != WireType::kVarint) return writer.BytesIfSet(target.number, bytes).Take();
  const size_t width = SizeOf(tensor.dtype());
  const size_t spare_bits = kSignExtendedTypes.Has(tensor.dtype()) ? 64 - 8 * width : 0;
  std::string packed;
  for (size_t offset = 0; offset < bytes.size(); offset += width) {
    int64_t value = 0;
    std::memcpy(&value, &bytes[offset], width);
    proto::AppendVarint(packed, static_cast<uint64_t>(value << spare_bits >> spare_bits));
  }
  return writer.BytesIfSet(target.number, packed).Take();
}

std::string EncodeTensor(const Tensor& tensor) {
  if (kObjectTypes.Has(tensor.dtype())) {
    Fail(Code::kUnimplemented, "tensors of dtype ", tensor.dtype(), " cannot be stored");
  }
  const Tensor host = tensor.ToHost();
  proto::Writer writer;
  writer.Int(kDType, static_cast<int>(host.dtype())).Bytes(kShape, EncodeShape(host.shape()));
  if (host.dtype() == DType::kString) {
    writer.Raw(EncodeListedValues(host));
  } else {
    writer.BytesIfSet(kContent, {host.data<char>(), host.byte_size()});
  }
  return writer.Take();
}

}  // namespace tfcore
