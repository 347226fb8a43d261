#include "core/op_registry.h"

namespace tfcore {
namespace {

template <int kAxes>
void ComplexShape(ShapeContext& context) {
  context.set_output(0, WithRankAtLeast(context.input(0), kAxes));
}

void RealShape(ShapeContext& context, int axes, bool forward) {
  Shape shape = WithRankAtLeast(context.input(0), axes);
  Merge(context.input(1), {axes}, "the shape of fft_length and the number of transformed axes");
  if (!shape.has_rank()) return;
  const Tensor* lengths = context.value(1);
  for (int i = 0; i < axes; ++i) {
    int64_t& dim = shape[shape.rank() - axes + i];
    dim = kUnknownDim;
    if (!lengths) continue;
    dim = lengths->data<int32_t>()[i];
    TFC_REQUIRE(dim >= 0, "fft_length[", i, "] must not be negative, but is ", dim);
    if (forward && i == axes - 1 && dim > 0) dim = dim / 2 + 1;
  }
  context.set_output(0, shape);
}

template <int kAxes, bool kForward>
void RealShape(ShapeContext& context) {
  RealShape(context, kAxes, kForward);
}

constexpr char kComplexAttr[] = "Tcomplex: {complex64, complex128} = DT_COMPLEX64";

void AddComplex(OpRegistry& ops, const char* name, ShapeFunction shape) {
  ops.Add(name).In("input: Tcomplex").Out("output: Tcomplex").Attr(kComplexAttr).ShapeFn(shape);
}

template <int kAxes, bool kForward>
void AddReal(OpRegistry& ops, const char* name) {
  ops.Add(name)
      .In(kForward ? "input: Treal" : "input: Tcomplex")
      .In("fft_length: int32")
      .Out(kForward ? "output: Tcomplex" : "output: Treal")
      .Attr("Treal: {float, double} = DT_FLOAT")
      .Attr(kComplexAttr)
      .ShapeFn(RealShape<kAxes, kForward>);
}

}  // namespace

TFC_OPS(signal, fft) {
  for (const char* name : {"FFT", "IFFT"}) AddComplex(ops, name, ComplexShape<1>);
  for (const char* name : {"FFT2D", "IFFT2D"}) AddComplex(ops, name, ComplexShape<2>);
  for (const char* name : {"FFT3D", "IFFT3D"}) AddComplex(ops, name, ComplexShape<3>);
  AddReal<1, true>(ops, "RFFT");
  AddReal<2, true>(ops, "RFFT2D");
  AddReal<3, true>(ops, "RFFT3D");
  AddReal<1, false>(ops, "IRFFT");
  AddReal<2, false>(ops, "IRFFT2D");
  AddReal<3, false>(ops, "IRFFT3D");
}

}  // namespace tfcore
