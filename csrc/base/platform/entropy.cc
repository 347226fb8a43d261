#include "base/platform/entropy.h"

#include <random>

namespace tfcore::platform {

uint64_t RandomSeed() {
  std::random_device entropy;
  return uint64_t{entropy()} << 32 | entropy();
}

}  // namespace tfcore::platform
