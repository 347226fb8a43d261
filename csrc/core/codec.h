// Core types to and from the protobuf wire format. Decoders throw kDataLoss on malformed bytes, and
// kInvalidArgument on a message that is well formed but makes no sense.
#pragma once

#include <string>
#include <string_view>

#include "core/op_def.h"

namespace tfcore {

Shape DecodeShape(std::string_view tensor_shape_proto);
std::string EncodeShape(const Shape& shape);

// A TensorProto may hold fewer values than its shape does: the last one, or else zero, repeats.
Tensor DecodeTensor(std::string_view tensor_proto);
Shape DecodeTensorShape(std::string_view tensor_proto);
std::string EncodeTensor(const Tensor& tensor);

// Tensors stay encoded (see AttrValue::EncodedTensor).
AttrValue DecodeAttrValue(std::string_view attr_value);
std::string EncodeAttrValue(const AttrValue& value);

OpDef DecodeOpDef(std::string_view op_def);
std::string EncodeOpDef(const OpDef& op);

}  // namespace tfcore
