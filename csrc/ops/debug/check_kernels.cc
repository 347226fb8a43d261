// Assertions, printing and the clock.
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <limits>

#include "base/logging.h"
#include "core/convert.h"
#include "core/file_access.h"
#include "core/kernel.h"

namespace tfcore {
namespace {

// The inputs after the first, each in brackets.
std::string DescribeData(const KernelContext& ctx, const char* separator) {
  const int64_t limit = ctx.attrs().GetInt("summarize");
  std::string text;
  for (int i = 1; i < ctx.num_inputs(); ++i) {
    text += StrCat(i > 1 ? separator : "", "[", SummarizeValues(ctx.input(i), limit), "]");
  }
  return text;
}

void Assert(KernelContext& ctx) {
  TFC_REQUIRE(ctx.input(0).scalar<bool>("condition"), "assertion failed: ", DescribeData(ctx, " "));
}

template <typename T>
std::string NameNonFinite(std::span<const T> values) {
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  bool has_low = false, has_high = false, has_nan = false;
  for (T value : values) {
    has_low |= value == -kInfinity;
    has_high |= value == kInfinity;
    has_nan |= value != value;
  }
  return StrCat(has_low ? " -Inf" : "", has_high ? " +Inf" : "", has_nan ? " NaN" : "");
}

void CheckNumerics(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  const std::string found =
      input.dtype() == DType::kFloat64
          ? NameNonFinite(input.span<double>())
          : NameNonFinite<float>(Convert(input, DType::kFloat32).span<float>());
  TFC_REQUIRE(found.empty(), ctx.attrs().GetString("message"),
              ": the tensor has values that are not finite:", found);
  ctx.set_output(0, input);
}

bool Emit(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
         std::fflush(stream) == 0;
}

class Print : public Kernel {
 public:
  explicit Print(KernelSetup& setup) : limit_(setup.attrs().GetInt("first_n")) {}

  void Compute(KernelContext& ctx) override {
    if (limit_ < 0 || calls_++ < limit_) {
      Emit(stderr, StrCat(ctx.attrs().GetString("message"), DescribeData(ctx, ""), "\n"));
    }
    ctx.set_output(0, ctx.input(0));
  }

 private:
  const int64_t limit_;
  std::atomic<int64_t> calls_{0};
};

void AppendToFile(const std::string& path, std::string_view text) {
  std::FILE* file = std::fopen(path.c_str(), "ab");
  const bool is_written = file && Emit(file, text);
  const int cause = errno;
  if (file) std::fclose(file);
  if (!is_written) {
    Fail(cause == ENOENT ? Code::kNotFound : Code::kUnknown, "cannot append to ", path, ": ",
         std::strerror(cause));
  }
}

void PrintV2(KernelContext& ctx) {
  constexpr std::string_view kFileScheme = "file://";
  const std::string text = StrCat(ctx.input(0).scalar<TString>(), ctx.attrs().GetString("end"));
  const std::string& stream = ctx.attrs().GetString("output_stream");
  if (stream.starts_with(kFileScheme)) {
    RequireAccess(ctx.node(), stream, Access::kWrite);
    return AppendToFile(stream.substr(kFileScheme.size()), text);
  }
  const bool is_log = stream == "log(info)" || stream == "log(warning)" || stream == "log(error)";
  TFC_REQUIRE(is_log || stream == "stdout" || stream == "stderr", "output_stream is '", stream,
              "'; use stdout, stderr, log(info), log(warning), log(error) or file://PATH");
  if (!SendToLogListeners(text)) Emit(stream == "stdout" ? stdout : stderr, text);
}

void Timestamp(KernelContext& ctx) {
  std::timespec now{};
  std::timespec_get(&now, TIME_UTC);
  ctx.set_output(
      0, Tensor::Scalar(static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec)));
}

}  // namespace

TFC_KERNELS(debug, check) {
  TFC_KERNEL(Assert, Assert);
  TFC_KERNEL(CheckNumerics, CheckNumerics);
  TFC_KERNEL(CheckNumericsV2, CheckNumerics);
  TFC_KERNEL(Print, Make<Print>);
  TFC_KERNEL(PrintV2, PrintV2);
  TFC_KERNEL(Timestamp, Timestamp);
}

}  // namespace tfcore
