#include "formats/snappy.h"

#include "base/error.h"
#include "proto/wire.h"

namespace tfcore {
namespace {

// The densest element is a copy of 64 bytes, written in 3.
constexpr uint64_t kMaxExpansion = 22;

enum Element : uint8_t { kLiteral = 0, kNearCopy = 1, kCopy = 2, kFarCopy = 3 };

void Check(bool is_well_formed) {
  if (!is_well_formed) Fail(Code::kDataLoss, "a block of Snappy data is malformed");
}

uint64_t TakeLittleEndian(std::string_view& input, size_t count) {
  Check(count <= input.size());
  uint64_t value = 0;
  std::memcpy(&value, input.data(), count);
  input.remove_prefix(count);
  return value;
}

}  // namespace

std::string SnappyUncompress(std::string_view input) {
  const uint64_t size = proto::TakeVarint(input);
  Check(size <= kMaxExpansion * input.size());
  std::string out(size, '\0');
  size_t filled = 0;
  while (!input.empty()) {
    const uint64_t tag = TakeLittleEndian(input, 1);
    const uint64_t element = tag & 3;
    uint64_t length = (tag >> 2) + 1;
    if (element == kLiteral) {
      if (length > 60) length = TakeLittleEndian(input, length - 60) + 1;
      Check(length <= input.size() && length <= size - filled);
      filled += input.copy(out.data() + filled, length);
      input.remove_prefix(length);
      continue;
    }
    uint64_t distance = TakeLittleEndian(input, element == kFarCopy ? 4 : element);
    if (element == kNearCopy) {
      length = (tag >> 2 & 7) + 4;
      distance |= tag >> 5 << 8;
    }
    Check(distance > 0 && distance <= filled && length <= size - filled);
    // Byte by byte, because a copy may overlap its own result.
    for (; length > 0; --length, ++filled) out[filled] = out[filled - distance];
  }
  Check(filled == size);
  return out;
}

}  // namespace tfcore
