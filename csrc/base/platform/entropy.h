#pragma once

#include <cstdint>

namespace tfcore::platform {

// Differs from call to call, and between processes. Not for secrets.
uint64_t RandomSeed();

}  // namespace tfcore::platform
