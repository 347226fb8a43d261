#pragma once

#include <cstddef>
#include <string_view>

namespace tfcore {

// The element of a string tensor. Its bytes are laid out as TF_TString's, so C code can read and
// write string tensors in place. All zero bytes make the empty string.
class TString {
 public:
  TString() = default;
  explicit TString(std::string_view text) { *this = text; }
  TString(const TString& other) { *this = other.view(); }
  TString(TString&& other) noexcept;
  TString& operator=(std::string_view text);
  TString& operator=(const TString& other) { return *this = other.view(); }
  TString& operator=(TString&& other) noexcept;
  ~TString();

  std::string_view view() const;
  operator std::string_view() const { return view(); }
  size_t size() const { return view().size(); }
  bool empty() const { return size() == 0; }

  friend bool operator==(const TString& a, const TString& b) { return a.view() == b.view(); }
  friend auto operator<=>(const TString& a, const TString& b) { return a.view() <=> b.view(); }

 private:
  alignas(8) unsigned char bytes_[24] = {};
};

}  // namespace tfcore
