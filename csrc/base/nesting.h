#pragma once

#include "base/error.h"

namespace tfcore {

// Bounds a recursion whose depth comes from input, before it can overflow the stack. `depth` is
// usually a thread_local that belongs to the function.
class NestingGuard {
 public:
  NestingGuard(int& depth, int limit, const char* what) : depth_(depth) {
    TFC_REQUIRE(depth < limit, what, " nest more than ", limit, " deep");
    ++depth_;
  }
  NestingGuard(const NestingGuard&) = delete;
  NestingGuard& operator=(const NestingGuard&) = delete;
  ~NestingGuard() { --depth_; }

 private:
  int& depth_;
};

}  // namespace tfcore
