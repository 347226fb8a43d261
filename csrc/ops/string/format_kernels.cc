// Numbers to text and back.
#include "core/convert.h"
#include "core/kernel.h"
#include "ops/common/text.h"

namespace tfcore {
namespace {

// Formats elements as printf does, with `fill` as its flag.
class AsString : public Kernel {
 public:
  explicit AsString(KernelSetup& setup)
      : fill_(setup.attrs().GetString("fill")), width_(setup.attrs().GetInt("width")) {
    const AttrMap& attrs = setup.attrs();
    const DType dtype = attrs.GetType("T");
    const int64_t precision = attrs.GetInt("precision");
    const bool scientific = attrs.GetBool("scientific"), shortest = attrs.GetBool("shortest");
    TFC_REQUIRE(
        (kNumberTypes - kIntegerTypes).Has(dtype) || (precision < 0 && !scientific && !shortest),
        "precision, scientific and shortest are for floats, not for ", dtype);
    TFC_REQUIRE(!scientific || !shortest, "choose scientific or shortest, not both");
    TFC_REQUIRE(fill_.size() <= 1 && std::string_view(" +-0#").find(fill_) != std::string::npos,
                "fill must be empty or one of ' ', '+', '-', '0' and '#', but is '", fill_, "'");
    TFC_REQUIRE(width_ <= kMaxWidth && precision <= kMaxWidth,
                "width and precision must be at most ", kMaxWidth);
    format_ = "%" + fill_;
    if (width_ > 0) format_ += StrCat(width_);
    if (precision >= 0) format_ += StrCat(".", precision);
    format_ += shortest ? 'g' : scientific ? 'e' : 'f';
  }

  void Compute(KernelContext& ctx) override {
    const Tensor input = Widened(ctx.input(0));
    auto* output = ctx.Allocate(0, input.shape()).data<TString>();
    for (int64_t i = 0; i < input.size(); ++i) output[i] = Format(input, i);
  }

 private:
  static constexpr int64_t kMaxWidth = 1 << 20;

  static Tensor Widened(const Tensor& input) {
    const DType dtype = input.dtype();
    if (kSignedTypes.Has(dtype)) return Convert(input, DType::kInt64);
    if (kUnsignedTypes.Has(dtype)) return Convert(input, DType::kUInt64);
    if (kRealTypes.Has(dtype)) return Convert(input, DType::kFloat64);
    return kComplexTypes.Has(dtype) ? Convert(input, DType::kComplex128) : input;
  }

  std::string Pad(std::string text, bool is_number) const {
    const int64_t missing = width_ - std::ssize(text);
    if (missing <= 0) return text;
    if (fill_ == "-") return text.append(missing, ' ');
    if (fill_ == "0" && is_number) return text.insert(text[0] == '-' ? 1 : 0, missing, '0');
    return text.insert(0, missing, ' ');
  }

  std::string Real(double value) const {
    std::string text;
    AppendFormatted(text, format_.c_str(), value);
    return text;
  }

  std::string Format(const Tensor& input, int64_t i) const {
    switch (input.dtype()) {
      case DType::kInt64: {
        const int64_t value = input.data<int64_t>()[i];
        const bool marks_sign = value >= 0 && (fill_ == "+" || fill_ == " ");
        return Pad(marks_sign ? StrCat(fill_, value) : StrCat(value), true);
      }
      case DType::kUInt64:
        return Pad(StrCat(input.data<uint64_t>()[i]), true);
      case DType::kFloat64:
        return Real(input.data<double>()[i]);
      case DType::kComplex128: {
        const double* parts = input.data<double>() + 2 * i;
        return StrCat("(", Real(parts[0]), ",", Real(parts[1]), ")");
      }
      case DType::kBool:
        return StrCat(input.data<bool>()[i]);
      case DType::kString:
        return Pad(std::string(input.data<TString>()[i].view()), false);
      default: {
        const Ref<Object>& object = input.data<Ref<Object>>()[i];
        return StrCat("<", object ? object->type_name() : "empty variant", ">");
      }
    }
  }

  const std::string fill_;
  const int64_t width_;
  std::string format_;
};

void ToNumber(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  Tensor& output = ctx.Allocate(0, input.shape());
  for (int64_t i = 0; i < input.size(); ++i) {
    const std::string_view text = input.data<TString>()[i];
    TFC_REQUIRE(ParseElement(text, output, i), "'", text, "' is not a valid ", output.dtype());
  }
}

// Prints a tensor in nested brackets, showing `edge` items at each end of an axis.
class TensorPrinter {
 public:
  TensorPrinter(const Tensor& tensor, int64_t edge, std::string& out)
      : tensor_(tensor),
        edge_(edge < 0 ? tensor.size() : std::min(edge, tensor.size())),
        out_(out) {}

  void Print() {
    if (tensor_.size() == 0) {
      out_ += "[]";

    } else {
      PrintAxis(0, 0);
    }
  }

 private:
  // `prefix` is the row-major number of the position in the axes before this one.
  void PrintAxis(int axis, int64_t prefix) {
    if (axis == tensor_.rank()) return PrintElement(prefix);
    const int64_t count = tensor_.dim(axis);
    const int inner_axes = tensor_.rank() - axis - 1;
    const std::string gap =
        inner_axes == 0 ? " " : std::string(inner_axes, '\n').append(axis + 1, ' ');
    out_ += '[';
    for (int64_t i = 0; i < count; ++i) {
      if (i == edge_ && count > 2 * edge_) {
        out_ += gap + "...";
        i = count - edge_ - 1;
        continue;
      }
      if (i > 0) out_ += gap;
      PrintAxis(axis + 1, prefix * count + i);
    }
    out_ += ']';
  }

  void PrintElement(int64_t index) {
    const Tensor element = tensor_.Reshaped({tensor_.size()}).Row(index);
    const DType dtype = element.dtype();
    if (dtype == DType::kString) return PrintQuoted(*element.data<TString>());
    if (dtype == DType::kFloat64) return PrintReal(element, "%.15g", "%.17g");
    if ((kHalfTypes | DType::kFloat32).Has(dtype)) {
      return PrintReal(Convert(element, DType::kFloat32), "%.6g", "%.9g");
    }
    out_ += SummarizeValues(dtype == DType::kBool ? Convert(element, DType::kInt32) : element, 1);
  }

  // Uses the brief format if it reads back as the same number.
  void PrintReal(const Tensor& element, const char* brief, const char* exact) {
    const double value = element.ToDouble();
    std::string text;
    AppendFormatted(text, brief, value);
    Tensor reread(element.dtype(), {});
    const bool is_exact = ParseElement(text, reread, 0) && reread.ToDouble() == value;
    AppendFormatted(out_, is_exact ? brief : exact, value);
  }

  void PrintQuoted(std::string_view text) {
    out_ += '"';
    for (char c : text) {
      const size_t named = std::string_view("\n\r\t\"'\\").find(c);
      const auto byte = static_cast<uint8_t>(c);
      if (named != std::string_view::npos) {
        out_ += {'\\', "nrt\"'\\"[named]};
      } else if (byte < 0x20 || byte == 0x7f) {
        out_ += StrCat("\\", byte >> 6, byte >> 3 & 7, byte & 7);
      } else {
        out_ += c;
      }
    }
    out_ += '"';
  }

  const Tensor& tensor_;
  const int64_t edge_;
  std::string& out_;
};

void Format(KernelContext& ctx) {
  const std::string& placeholder = ctx.attrs().GetString("placeholder");
  TFC_REQUIRE(!placeholder.empty(), "placeholder must not be empty");
  const auto pieces = SplitAt(ctx.attrs().GetString("template"), placeholder);
  TFC_REQUIRE(std::ssize(pieces) == ctx.num_inputs() + 1, "the template has ", pieces.size() - 1,
              " placeholders for ", ctx.num_inputs(), " inputs");
  std::string text(pieces[0]);
  for (int i = 0; i < ctx.num_inputs(); ++i) {
    TensorPrinter(ctx.input(i), ctx.attrs().GetInt("summarize"), text).Print();
    text += pieces[i + 1];
  }
  ctx.set_output(0, Tensor::String(text));
}

}  // namespace

TFC_KERNELS(string, format) {
  TFC_KERNEL(AsString, Make<AsString>);
  TFC_KERNEL(StringToNumber, ToNumber);
  TFC_KERNEL(StringFormat, Format);
}

}  // namespace tfcore
