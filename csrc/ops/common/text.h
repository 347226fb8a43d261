// Between text and tensor elements. Nothing here depends on the process's locale.
#pragma once

#include "core/tensor.h"

namespace tfcore {

constexpr bool IsAsciiSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
std::string_view StripAsciiSpace(std::string_view text);
// The parts between the occurrences of `separator`, which must not be empty. After `max_splits` of
// them, unless that is negative, the rest is one part.
std::vector<std::string_view> SplitAt(std::string_view text, std::string_view separator,
                                      int64_t max_splits = -1);

inline constexpr TypeSet kParsableTypes =
    kFloatTypes | kIndexTypes | DType::kUInt32 | DType::kUInt64 | DType::kString;

// Sets an element of a tensor of kParsableTypes. A number may have spaces around it. Returns false
// if the text is no number of that dtype.
bool ParseElement(std::string_view text, Tensor& tensor, int64_t index);

// Appends what printf gives for a format with one floating-point conversion.
void AppendFormatted(std::string& out, const char* format, double value);

Tensor StringVector(std::span<const std::string_view> strings);

}  // namespace tfcore
