// One program for all targets: TFCORE_FUZZ_TARGET names one, and the arguments are libFuzzer's.
#include <malloc.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "base/thread_pool.h"
#include "coverage.h"
#include "fuzz.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*run)(const uint8_t*, size_t));
void __sanitizer_cov_8bit_counters_init(uint8_t* begin, uint8_t* end);

const char* __asan_default_options() {
  return "allocator_may_return_null=1:max_allocation_size_mb=64:quarantine_size_mb=32:"
         "malloc_context_size=8";
}
const char* __ubsan_default_options() { return "halt_on_error=1:print_stacktrace=1"; }
}
// NOLINTEND(bugprone-reserved-identifier)

namespace tfcore::fuzz {
namespace {

const Target* target = nullptr;
thread_local bool is_in_target = false;

// Memory runs out early, which tests the code for that, and keeps each run short.
bool IsTooMuch(size_t bytes) { return is_in_target && bytes > (size_t{1} << 20); }

int Run(const uint8_t* data, size_t size) {
  is_in_target = true;
  Attempt([&] { target->run({reinterpret_cast<const char*>(data), size}); });
  is_in_target = false;
  RemoveFiles();
  return 0;
}

}  // namespace

void Expect(bool condition, std::string_view claim) {
  if (condition) return;
  std::fprintf(stderr, "ERROR: it is not true that %s\n", std::string(claim).c_str());
  std::abort();
}

bool Attempt(FunctionRef<void()> step) {
  try {
    step();
    return true;
  } catch (...) {
    const Error error = CurrentError();
    Expect(error.code() != Code::kInternal, StrCat("this is a proper refusal: ", error.message()));
    return false;
  }
}

}  // namespace tfcore::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  using namespace tfcore::fuzz;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  Random random(seed);
  std::string changed;
  const bool is_changed = target->mutate && !random.OneIn(20) &&
                          Attempt([&] { changed = target->mutate(input, random); });
  if (!is_changed || changed.size() > room) changed = MutateBytes(input);
  return changed.copy(reinterpret_cast<char*>(data), room);
}

int main(int argc, char** argv) {
  using namespace tfcore::fuzz;
  const char* name = std::getenv("TFCORE_FUZZ_TARGET");
  for (const Target* each :
       {&kWire, &kText, &kCheckpoint, &kSnappy, &kTfRecord, &kOpSpec, &kKernels}) {
    if (name && std::string_view(name) == each->name) target = each;
  }
  Expect(target != nullptr, "TFCORE_FUZZ_TARGET names a target");
  tfcore::SetNumThreads(1);
  __sanitizer_cov_8bit_counters_init(BlockCounters().data(),
                                     BlockCounters().data() + BlockCounters().size());
  return LLVMFuzzerRunDriver(&argc, &argv, Run);
}

// Tensors come from here.
extern "C" int posix_memalign(void** memory, size_t alignment, size_t size) noexcept {
  *memory = tfcore::fuzz::IsTooMuch(size) ? nullptr : memalign(alignment, size);
  return *memory ? 0 : ENOMEM;
}

// AddressSanitizer's own `new` would end the process where the real one throws.
void* operator new(size_t size) {
  if (void* memory = tfcore::fuzz::IsTooMuch(size) ? nullptr : std::malloc(size)) return memory;
  throw std::bad_alloc();
}
void* operator new[](size_t size) { return operator new(size); }
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
void operator delete[](void* memory, size_t /*size*/) noexcept { std::free(memory); }
