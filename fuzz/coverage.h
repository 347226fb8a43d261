// The counters that a fuzzing build of libtfcore keeps of its own basic blocks.
#pragma once

#include <cstdint>
#include <span>

namespace tfcore::fuzz {

std::span<uint8_t> BlockCounters();

}  // namespace tfcore::fuzz
