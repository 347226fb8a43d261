// An input of the kernel fuzzer is a GraphDef whose nodes run one by one, in the order stored.
#pragma once

#include "fuzz.h"
#include "graph/defs.h"

namespace tfcore::fuzz {

std::string MutateCalls(std::string_view graph_def, Random& random);

}  // namespace tfcore::fuzz
