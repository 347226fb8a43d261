#pragma once

#include <string>
#include <string_view>

namespace tfcore {

// Writes "tfcore: <message>" to standard error.
void Warn(std::string_view message);

// A listener takes the text of the op PrintV2 in place of its stream, from then on.
void AddLogListener(void (*listener)(const char* text));
// Returns false if there is no listener.
bool SendToLogListeners(const std::string& text);

}  // namespace tfcore
