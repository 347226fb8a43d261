#include "base/error.h"

#include <new>
#include <stdexcept>
#include <utility>

namespace tfcore {

Error::Error(Code code, std::string message) : code_(code), message_(std::move(message)) {}

Error::~Error() = default;

const char* Error::what() const noexcept { return message_.c_str(); }

Error CurrentError() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {Code::kResourceExhausted, "out of memory"};
  } catch (const std::length_error&) {
    return {Code::kResourceExhausted, "out of memory: a size exceeds the address space"};
  } catch (const std::exception& error) {
    return {Code::kInternal, error.what()};
  } catch (...) {
    return {Code::kUnknown, "an exception of unknown type was thrown"};
  }
}

void Throw(Code code, std::initializer_list<StrPiece> message) {
  throw Error(code, Concatenate(message));
}

int64_t CheckedAdd(int64_t a, int64_t b) {
  int64_t sum = 0;
  TFC_REQUIRE(!__builtin_add_overflow(a, b, &sum), "size ", a, " + ", b, " overflows 64 bits");
  return sum;
}

int64_t CheckedMul(int64_t a, int64_t b) {
  int64_t product = 0;
  TFC_REQUIRE(!__builtin_mul_overflow(a, b, &product), "size ", a, " * ", b, " overflows 64 bits");
  return product;
}

}  // namespace tfcore
