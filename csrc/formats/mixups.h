// Recognising what people pass in place of a TensorFlow file, in order to say what to do about it.
#pragma once

#include <string>
#include <string_view>

namespace tfcore {

// Each returns a clause such as "is a zip archive. Unpack it first", or "" if it has no idea.
std::string IdentifyFile(const std::string& path);
std::string IdentifyFolder(const std::string& path);  // one that has no saved_model.pb

// Throws kDataLoss for a file that failed to parse: what it really is, or else the `cause`.
[[noreturn]] void FailUnreadable(const std::string& path, std::string_view cause);

}  // namespace tfcore
