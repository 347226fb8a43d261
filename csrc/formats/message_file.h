#pragma once

#include <string>
#include <string_view>

namespace tfcore {

// Reads a file that holds one message of the schema table, in binary or as text whatever its name,
// and returns the wire format. Throws kDataLoss, naming the file, unless the message is well formed
// at every depth outside a function library, whose functions are checked when first used.
std::string ReadMessageFile(const std::string& path, std::string_view message_name);

}  // namespace tfcore
