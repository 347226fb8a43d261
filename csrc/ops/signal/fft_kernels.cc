// Every transform runs in double precision, one axis at a time.
#include "base/thread_pool.h"
#include "core/convert.h"
#include "core/copy.h"
#include "core/kernel.h"
#include "ops/signal/fft.h"

namespace tfcore {
namespace {

// The tensors that these three take are non-empty, and of float64 or complex128.
Tensor TransformAxis(const Tensor& input, int axis, bool forward) {
  const int64_t length = input.dim(axis);
  const int64_t stride = input.shape().num_elements(axis + 1, input.rank());
  const FftPlan plan(length);
  Tensor output(DType::kComplex128, input.shape());
  ParallelFor(input.size() / length, FftCost(length), [&](int64_t begin, int64_t end) {
    const AlignedArray<Complex128> line(length), scratch(plan.scratch_size());
    for (int64_t i = begin; i < end; ++i) {
      const int64_t first = i / stride * stride * length + i % stride;
      for (int64_t k = 0; k < length; ++k) line[k] = input.data<Complex128>()[first + k * stride];
      if (forward) {
        plan.Forward(line.data(), scratch.data());
      } else {
        plan.Inverse(line.data(), scratch.data());
      }
      for (int64_t k = 0; k < length; ++k) output.data<Complex128>()[first + k * stride] = line[k];
    }
  });
  return output;
}

Tensor RowsToSpectra(const Tensor& signals) {
  const int64_t length = signals.dim(-1);
  const int64_t terms = length / 2 + 1;
  const RealFftPlan plan(length);
  Tensor spectra(DType::kComplex128, signals.shape().Slice(0, -1).Append(terms));
  ParallelFor(signals.size() / length, FftCost(terms), [&](int64_t begin, int64_t end) {
    const AlignedArray<Complex128> scratch(plan.scratch_size());
    for (int64_t i = begin; i < end; ++i) {
      plan.Forward(signals.data<double>() + i * length, spectra.data<Complex128>() + i * terms,
                   scratch.data());
    }
  });
  return spectra;
}

Tensor RowsToSignals(const Tensor& spectra, int64_t length) {
  const int64_t terms = spectra.dim(-1);
  const FftPlan plan(length);
  Tensor signals(DType::kFloat64, spectra.shape().Slice(0, -1).Append(length));
  ParallelFor(spectra.size() / terms, FftCost(length), [&](int64_t begin, int64_t end) {
    const AlignedArray<Complex128> line(length), scratch(plan.scratch_size());
    for (int64_t i = begin; i < end; ++i) {
      const Complex128* spectrum = spectra.data<Complex128>() + i * terms;
      for (int64_t k = 0; k < length; ++k) {
        line[k] = k < terms ? spectrum[k] : std::conj(spectrum[length - k]);
      }
      plan.Inverse(line.data(), scratch.data());
      for (int64_t k = 0; k < length; ++k) signals.data<double>()[i * length + k] = line[k].real();
    }
  });
  return signals;
}

// The part of the input that a real transform reads.
Tensor CropToLengths(const Tensor& input, const Tensor& lengths, bool forward) {
  Shape shape = input.shape();
  const int64_t axes = lengths.size();
  for (int64_t i = 0; i < axes; ++i) {
    const int64_t length = lengths.data<int32_t>()[i];
    const int64_t needed = !forward && i == axes - 1 ? length / 2 + 1 : length;
    int64_t& dim = shape[shape.rank() - axes + i];
    if (dim == 0) continue;
    TFC_REQUIRE(dim >= needed, "fft_length[", i, "] = ", length, " needs an axis of at least ",
                needed, " elements, but the input has shape ", input.shape());
    dim = needed;
  }
  if (shape == input.shape()) return input;
  Tensor cropped(input.dtype(), shape);
  CopyStrided(input.dtype(), shape.dims(), input.data(), StridesOf(input.shape()).dims(),
              cropped.data(), StridesOf(shape).dims());
  return cropped;
}

void TransformComplex(KernelContext& ctx, int axes, bool forward) {
  Tensor data = Convert(ctx.input(0), DType::kComplex128);
  WithRankAtLeast(data.shape(), axes);
  for (int axis = data.rank() - axes; axis < data.rank() && data.size() > 0; ++axis) {
    data = TransformAxis(data, axis, forward);
  }
  ctx.set_output(0, Convert(data, ctx.output_type(0)));
}

void TransformReal(KernelContext& ctx, bool forward) {
  const DType real = ctx.attrs().GetType("Treal"), complex = ctx.attrs().GetType("Tcomplex");
  TFC_REQUIRE(2 * SizeOf(real) == SizeOf(complex), "Treal and Tcomplex must have the same ",
              "precision, but are ", real, " and ", complex);
  const Shape shape = ctx.InferShapes()[0];
  Tensor data = CropToLengths(ctx.input(0), ctx.input(1), forward);
  if (data.size() == 0 || shape.num_elements() == 0) {
    return ctx.set_output(0, Tensor::Zeros(ctx.output_type(0), shape));
  }
  data =
      forward ? RowsToSpectra(Convert(data, DType::kFloat64)) : Convert(data, DType::kComplex128);
  const int first_axis = data.rank() - static_cast<int>(ctx.input(1).size());
  for (int axis = first_axis; axis < data.rank() - 1; ++axis) {
    data = TransformAxis(data, axis, forward);
  }
  if (!forward) data = RowsToSignals(data, shape.dim(-1));
  ctx.set_output(0, Convert(data, ctx.output_type(0)));
}

template <int kAxes>
void Fft(KernelContext& ctx) {
  TransformComplex(ctx, kAxes, true);
}

template <int kAxes>
void InverseFft(KernelContext& ctx) {
  TransformComplex(ctx, kAxes, false);
}

void RealFft(KernelContext& ctx) { TransformReal(ctx, true); }
void InverseRealFft(KernelContext& ctx) { TransformReal(ctx, false); }

}  // namespace

TFC_KERNELS(signal, fft) {
  TFC_KERNEL(FFT, Fft<1>).Types("Tcomplex", kComplexTypes);
  TFC_KERNEL(FFT2D, Fft<2>).Types("Tcomplex", kComplexTypes);
  TFC_KERNEL(FFT3D, Fft<3>).Types("Tcomplex", kComplexTypes);
  TFC_KERNEL(IFFT, InverseFft<1>).Types("Tcomplex", kComplexTypes);
  TFC_KERNEL(IFFT2D, InverseFft<2>).Types("Tcomplex", kComplexTypes);
  TFC_KERNEL(IFFT3D, InverseFft<3>).Types("Tcomplex", kComplexTypes);
  TFC_KERNEL(RFFT, RealFft).Types("Treal", kFloatTypes);
  TFC_KERNEL(RFFT2D, RealFft).Types("Treal", kFloatTypes);
  TFC_KERNEL(RFFT3D, RealFft).Types("Treal", kFloatTypes);
  TFC_KERNEL(IRFFT, InverseRealFft).Types("Treal", kFloatTypes);
  TFC_KERNEL(IRFFT2D, InverseRealFft).Types("Treal", kFloatTypes);
  TFC_KERNEL(IRFFT3D, InverseRealFft).Types("Treal", kFloatTypes);
}

}  // namespace tfcore
