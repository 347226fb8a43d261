#include "base/logging.h"

#include <cstdio>

namespace tfcore {

void Warn(std::string_view message) {
  std::fprintf(stderr, "tfcore: %.*s\n", static_cast<int>(message.size()), message.data());
}

}  // namespace tfcore
