// Unicode encodings, and URL-safe Base64.
#include "ops/string/map_strings.h"
#include "ops/string/row_splits.h"
#include "ops/string/unicode.h"

namespace tfcore {
namespace {

using unicode::IsSurrogate;
using unicode::kMalformed;
using unicode::kMaxCode;

class Encoding {
 public:
  // Only the letters and digits of the name count, in either case.
  explicit Encoding(std::string_view name) {
    std::string key;
    for (char c : name) {
      const auto lower = static_cast<char>(c | 0x20);
      if ((c >= '0' && c <= '9') || (lower >= 'a' && lower <= 'z')) key += lower;
    }
    if (key == "utf16be" || key == "utf16le" || key == "utf32be" || key == "utf32le") {
      unit_bytes_ = key[3] == '1' ? 2 : 4;
      is_big_endian_ = key.ends_with("be");
    } else if (key == "ascii" || key == "usascii") {
      max_code_ = 0x7f;
    } else if (key == "latin1" || key == "iso88591") {
      max_code_ = 0xff;
    } else {
      TFC_REQUIRE(key == "utf8", "the encoding '", name, "' is not supported; use UTF-8, ",
                  "UTF-16-BE, UTF-16-LE, UTF-32-BE, UTF-32-LE, US-ASCII or ISO-8859-1");
    }
  }

  // As unicode::TakeUtf8 does.
  int32_t Take(std::string_view& text) const {
    if (is_utf8()) return unicode::TakeUtf8(text);
    const int32_t unit = TakeUnit(text);
    if (!IsSurrogate(unit)) return unit;
    if (unit_bytes_ != 2 || unit >= 0xdc00) return kMalformed;
    std::string_view rest = text;
    const int32_t low = TakeUnit(rest);
    if (low == kMalformed) text = rest;  // a pair that is cut short is one error
    if (!IsSurrogate(low) || low < 0xdc00) return kMalformed;
    text = rest;
    return 0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00);
  }

  // For UTF-8 and the big-endian encodings.
  void Append(std::string& out, int32_t code) const {
    if (IsSurrogate(code)) code = unicode::kReplacement;
    if (is_utf8()) return unicode::AppendUtf8(out, code);
    if (unit_bytes_ == 4 || code < 0x10000) return AppendUnit(out, code);
    AppendUnit(out, 0xd800 + ((code - 0x10000) >> 10));
    AppendUnit(out, 0xdc00 + (code & 0x3ff));
  }

 private:
  bool is_utf8() const { return unit_bytes_ == 1 && max_code_ == kMaxCode; }

  int32_t TakeUnit(std::string_view& text) const {
    const std::string_view bytes = text.substr(0, unit_bytes_);
    text.remove_prefix(bytes.size());
    if (bytes.size() < unit_bytes_) return kMalformed;
    int64_t unit = 0;
    for (size_t i = 0; i < unit_bytes_; ++i) {
      unit = unit << 8 | static_cast<uint8_t>(bytes[is_big_endian_ ? i : unit_bytes_ - 1 - i]);
    }
    return unit <= max_code_ ? static_cast<int32_t>(unit) : kMalformed;
  }

  void AppendUnit(std::string& out, int32_t unit) const {
    for (size_t i = unit_bytes_; i-- > 0;) out += static_cast<char>(unit >> (8 * i));
  }

  size_t unit_bytes_ = 1;
  bool is_big_endian_ = true;
  int32_t max_code_ = kMaxCode;
};

// What a node does about bad characters.
class ErrorPolicy {
 public:
  explicit ErrorPolicy(const AttrMap& attrs)
      : is_strict_(attrs.GetString("errors") == "strict"),
        drops_(attrs.GetString("errors") == "ignore"),
        replaces_controls_(attrs.Has("replace_control_characters") &&
                           attrs.GetBool("replace_control_characters")) {
    const int64_t replacement = attrs.GetInt("replacement_char");
    TFC_REQUIRE(replacement >= 0 && replacement <= kMaxCode, "replacement_char ", replacement,
                " is not a Unicode code point");
    replacement_ = static_cast<int32_t>(replacement);
  }

  bool IsBad(int32_t code) const {
    return code == kMalformed || (code < 0x20 && replaces_controls_);
  }

  // Replaces the code if it is bad. Returns false if it is to be left out.
  bool Admit(int32_t& code) const {
    if (!IsBad(code)) return true;
    TFC_REQUIRE(code != kMalformed || !is_strict_,
                "the input has an invalid character, and errors is 'strict'");
    code = replacement_;
    return !drops_;
  }

 private:
  bool is_strict_;
  bool drops_;
  bool replaces_controls_;
  int32_t replacement_;
};

void Decode(KernelContext& ctx) {
  const Encoding encoding(ctx.attrs().GetString("input_encoding"));
  const ErrorPolicy policy(ctx.attrs());
  std::vector<int64_t> splits{0}, codes, offsets;
  for (const TString& text : ctx.input(0).span<TString>()) {
    for (std::string_view rest = text; !rest.empty();) {
      const auto offset = static_cast<int64_t>(text.size() - rest.size());
      int32_t code = encoding.Take(rest);
      if (!policy.Admit(code)) continue;
      codes.push_back(code);
      offsets.push_back(offset);
    }
    splits.push_back(std::ssize(codes));
  }
  ctx.set_output(0, Tensor::FromInts(ctx.output_type(0), splits));
  ctx.set_output(1, Tensor::FromInts(DType::kInt32, codes));
  if (ctx.num_outputs() > 2) ctx.set_output(2, Tensor::FromInts(DType::kInt64, offsets));
}

void Encode(KernelContext& ctx) {
  const Encoding encoding(ctx.attrs().GetString("output_encoding"));
  const ErrorPolicy policy(ctx.attrs());
  Tensor& output = ctx.Allocate(0, ctx.InferShapes()[0]);
  const std::vector<int64_t> splits = ReadRowSplits(ctx.input(1), ctx.input(0));
  for (int64_t row = 0; row < output.size(); ++row) {
    std::string text;
    for (int64_t i = splits[row]; i < splits[row + 1]; ++i) {
      int32_t code = ctx.input(0).data<int32_t>()[i];
      if (code < 0 || code > kMaxCode || IsSurrogate(code)) code = kMalformed;
      if (policy.Admit(code)) encoding.Append(text, code);
    }
    output.data<TString>()[row] = text;
  }
}

void Transcode(KernelContext& ctx) {
  const Encoding from(ctx.attrs().GetString("input_encoding"));
  const Encoding to(ctx.attrs().GetString("output_encoding"));
  const ErrorPolicy policy(ctx.attrs());
  MapStrings<TString>(ctx, [&](std::string_view text) {
    std::string result;
    while (!text.empty()) {
      int32_t code = from.Take(text);
      if (policy.IsBad(code)) code = kMalformed;  // only here does 'strict' refuse controls
      if (policy.Admit(code)) to.Append(result, code);
    }
    return result;
  });
}

constexpr std::string_view kBase64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

void EncodeBase64(KernelContext& ctx) {
  const bool pad = ctx.attrs().GetBool("pad");
  MapStrings<TString>(ctx, [&](std::string_view bytes) {
    std::string text;
    uint32_t buffer = 0;
    int bits = 0;
    for (char byte : bytes) {
      buffer = buffer << 8 | static_cast<uint8_t>(byte);
      for (bits += 8; bits >= 6; bits -= 6) text += kBase64Digits[buffer >> (bits - 6) & 63];
    }
    if (bits > 0) text += kBase64Digits[buffer << (6 - bits) & 63];
    while (pad && text.size() % 4 != 0) text += '=';
    return text;
  });
}

void DecodeBase64(KernelContext& ctx) {
  int8_t values[256];
  std::fill_n(values, 256, -1);
  for (int8_t i = 0; i < 64; ++i) values[static_cast<uint8_t>(kBase64Digits[i])] = i;
  MapStrings<TString>(ctx, [&](std::string_view text) {
    if (text.size() % 4 == 0 && text.ends_with('='))
      text.remove_suffix(text.ends_with("==") ? 2 : 1);
    TFC_REQUIRE(text.size() % 4 != 1, "Base64 text cannot have ", text.size(), " digits");
    std::string bytes;
    uint32_t buffer = 0;
    int bits = 0;
    for (char digit : text) {
      const int8_t value = values[static_cast<uint8_t>(digit)];
      TFC_REQUIRE(value >= 0, "byte ", static_cast<uint8_t>(digit),
                  " is not a digit of URL-safe Base64, which uses '-' and '_'");
      buffer = buffer << 6 | value;
      if ((bits += 6) >= 8) bytes += static_cast<char>(buffer >> (bits -= 8));
    }
    return bytes;
  });
}

}  // namespace

TFC_KERNELS(string, encoding) {
  TFC_KERNEL(UnicodeDecode, Decode);
  TFC_KERNEL(UnicodeDecodeWithOffsets, Decode);
  TFC_KERNEL(UnicodeEncode, Encode);
  TFC_KERNEL(UnicodeTranscode, Transcode);
  TFC_KERNEL(EncodeBase64, EncodeBase64);
  TFC_KERNEL(DecodeBase64, DecodeBase64);
}

}  // namespace tfcore
