// Protobuf's text format, which the rest of the library never sees.
#pragma once

#include "proto/schema.h"

namespace tfcore::proto {

// Returns the message in the wire format. Throws kDataLoss, giving the line and the column.
std::string TextToWire(const TypeSchema& message, std::string_view text);

// The reverse, without the fields that the schema lacks. Throws kDataLoss on malformed bytes.
std::string WireToText(const TypeSchema& message, std::string_view bytes);

// Judges by the start of a file. Binary messages have control characters in their first tags.
bool LooksLikeText(std::string_view contents);

}  // namespace tfcore::proto
