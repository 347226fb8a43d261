#pragma once

#include "fusion/loop.h"

namespace tfcore::fusion {

// The loop's code, with each run of plain arithmetic as one kChain instruction, whose steps it adds
// to the loop. Registers must have been assigned.
std::vector<Loop::Instruction> JoinIntoChains(Loop& loop);

}  // namespace tfcore::fusion
