// What the fuzz targets share. A target throws Error for input that it refuses, which is no fault.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/function_ref.h"

namespace tfcore::fuzz {

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // In [0, count).
  int64_t Below(size_t count) {
    state_ = state_ * 6364136223846793005u + 1442695040888963407u;
    return static_cast<int64_t>((state_ >> 33) % count);
  }
  bool OneIn(size_t count) { return Below(count) == 0; }
  template <typename Items>
  auto& Pick(Items& items) {
    return items[Below(std::size(items))];
  }
  // Small, or at the edge of some integer type.
  int64_t Integer();

 private:
  uint64_t state_;
};

struct Target {
  const char* name;
  void (*run)(std::string_view input);
  // Null for libFuzzer's own mutations. Throwing leaves the input to those too.
  std::string (*mutate)(std::string_view input, Random& random);
};
extern const Target kWire, kText, kCheckpoint, kSnappy, kTfRecord, kOpSpec, kKernels;

// Stops the fuzzer, as a crash would.
void Expect(bool condition, std::string_view claim);
// Returns whether the step succeeded.
bool Attempt(FunctionRef<void()> step);

std::string MutateBytes(std::string_view bytes);
// Changes one field, at any depth, and keeps the lengths around it right.
std::string MutateMessage(std::string_view message, Random& random);

// Puts a file in the only filesystem that targets use, which is in memory, and returns its path.
std::string PutFile(std::string_view name, std::string contents);
void RemoveFiles();

}  // namespace tfcore::fuzz
