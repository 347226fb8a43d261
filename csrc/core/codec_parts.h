// Parts of messages, for the codecs of the messages that embed them.
#pragma once

#include "core/attr.h"
#include "proto/wire.h"

namespace tfcore {

// A `map<string, AttrValue>` field. `depth` counts the attribute values that enclose the entry.
void DecodeAttrEntry(const proto::Field& entry, AttrMap& attrs, int depth = 0);
void EncodeAttrMap(uint32_t number, const AttrMap& attrs, proto::Writer& writer);

// A TensorProto with only the values of a host tensor, in the repeated field of their dtype.
std::string EncodeListedValues(const Tensor& tensor);

}  // namespace tfcore
