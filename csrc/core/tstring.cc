#include "core/tstring.h"

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>

namespace tfcore {
namespace {

static_assert(std::endian::native == std::endian::little && sizeof(void*) == 8);

// The low two bits of the first byte give the form, and the bits above them the size.
enum Form : uint8_t {
  kInline = 0,  // a size byte, then up to 22 bytes and a NUL
  kHeap = 1,    // size, capacity and a pointer from malloc, 8 bytes each
  kOffset = 2,  // size and an offset from the string itself, 4 bytes each
  kView = 3,    // size and a borrowed pointer, 8 bytes each
};
constexpr size_t kInlineCapacity = 22;

template <typename T>
T Load(const unsigned char* at) {
  T value;
  std::memcpy(static_cast<void*>(&value), at, sizeof value);
  return value;
}

Form FormOf(const unsigned char* bytes) { return static_cast<Form>(bytes[0] & 3); }

void FreeHeap(const unsigned char* bytes) {
  if (FormOf(bytes) == kHeap) std::free(Load<char*>(bytes + 16));
}

}  // namespace

TString::TString(TString&& other) noexcept { *this = static_cast<TString&&>(other); }

TString::~TString() { FreeHeap(bytes_); }

TString& TString::operator=(std::string_view text) {
  // Built aside, because `text` may point into this string.
  unsigned char fresh[sizeof bytes_] = {};
  if (text.size() <= kInlineCapacity) {
    fresh[0] = static_cast<unsigned char>(text.size() << 2);
    if (!text.empty()) std::memcpy(fresh + 1, text.data(), text.size());
  } else {
    auto* heap = static_cast<char*>(std::malloc(text.size() + 1));
    if (!heap) throw std::bad_alloc();
    std::memcpy(heap, text.data(), text.size());
    heap[text.size()] = '\0';
    const uint64_t words[] = {text.size() << 2 | kHeap, text.size(),
                              reinterpret_cast<uintptr_t>(heap)};
    std::memcpy(fresh, words, sizeof fresh);
  }
  FreeHeap(bytes_);
  std::memcpy(bytes_, fresh, sizeof bytes_);
  return *this;
}

TString& TString::operator=(TString&& other) noexcept {
  if (this == &other) return *this;
  FreeHeap(bytes_);
  if (FormOf(other.bytes_) == kOffset) {  // Relative to where it stands, so it becomes a view.
    const std::string_view text = other.view();
    const uint64_t words[] = {text.size() << 2 | kView, reinterpret_cast<uintptr_t>(text.data()),
                              0};
    std::memcpy(bytes_, words, sizeof bytes_);
  } else {
    std::memcpy(bytes_, other.bytes_, sizeof bytes_);
    std::memset(other.bytes_, 0, sizeof bytes_);
  }
  return *this;
}

std::string_view TString::view() const {
  const auto* self = reinterpret_cast<const char*>(bytes_);
  switch (FormOf(bytes_)) {
    case kInline:
      return {self + 1, static_cast<size_t>(bytes_[0] >> 2)};
    case kHeap:
      return {Load<const char*>(bytes_ + 16), Load<uint64_t>(bytes_) >> 2};
    case kOffset:
      return {self + Load<uint32_t>(bytes_ + 4), Load<uint32_t>(bytes_) >> 2};
    default:
      return {Load<const char*>(bytes_ + 8), Load<uint64_t>(bytes_) >> 2};
  }
}

}  // namespace tfcore
