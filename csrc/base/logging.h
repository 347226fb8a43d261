#pragma once

#include <string_view>

namespace tfcore {

// Writes "tfcore: <message>" to standard error.
void Warn(std::string_view message);

}  // namespace tfcore
