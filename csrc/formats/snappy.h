#pragma once

#include <string>
#include <string_view>

namespace tfcore {

// Expands one block of raw (unframed) Snappy data. Throws kDataLoss if it is malformed.
std::string SnappyUncompress(std::string_view input);

}  // namespace tfcore
