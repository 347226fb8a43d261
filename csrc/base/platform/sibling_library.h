#pragma once

#include <string>

namespace tfcore::platform {

// Loads a shared library for good from the folder that holds libtfcore, and finds a symbol in it.
// Returns null, with the system's reason in `failure`, if either step fails.
void* LoadSiblingSymbol(const char* file_name, const char* symbol, std::string& failure);

}  // namespace tfcore::platform
