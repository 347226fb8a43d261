// Protobuf messages as plain Python objects, so that loading a model need not import protobuf.
#pragma once

#include <string>
#include <vector>

#include "python/support.h"

namespace tfcore::python {

// Each field is an attribute: a list if it is repeated, a dict if it is a map, a number if it is an
// enum. An absent one has its default, which is None for a message or a member of a oneof. Nested
// messages whose types are named in `opaque` stay bytes.
Owned DecodeMessage(std::string_view name, std::string_view bytes,
                    const std::vector<std::string>& opaque);

}  // namespace tfcore::python
