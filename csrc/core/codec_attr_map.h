// The `map<string, AttrValue>` field that nodes, functions and function names share.
#pragma once

#include "core/attr.h"
#include "proto/wire.h"

namespace tfcore {

// Adds one entry of the map. `depth` counts the attribute values that enclose it.
void DecodeAttrEntry(const proto::Field& entry, AttrMap& attrs, int depth = 0);
void EncodeAttrMap(uint32_t number, const AttrMap& attrs, proto::Writer& writer);

}  // namespace tfcore
