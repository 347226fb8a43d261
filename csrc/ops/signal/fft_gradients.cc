#include "autodiff/gradient.h"

namespace tfcore {
namespace {

// "2D", "3D" or nothing.
std::string Suffix(const Grad& g) {
  const std::string& op = g.node().op->name;
  return op.substr(op.find('T') + 1);
}

Val Product(Val sizes, DType dtype) { return Cast(Op("Prod", {sizes, Int(0)}), dtype); }

// Cuts x short or pads it with zeros, at the end of each axis.
Val Fit(Val x, Val shape) {
  const Val zeros = shape * 0, lacking = Binary("Maximum", shape - ShapeOf(x), 0);
  return Op("Slice", {Op("Pad", {x, Op("Pack", {zeros, lacking}, {{"axis", 1}})}), zeros, shape});
}

Val Transform(Grad& g, int) {
  const std::string suffix = Suffix(g);
  const Val count = Product(Dims(g.dy(), suffix.empty() ? -1 : '0' - suffix[0]), g.dy().dtype());
  if (g.node().op->name[0] == 'I') return Op(("FFT" + suffix).c_str(), g.dy()) / count;
  return Op(("IFFT" + suffix).c_str(), g.dy()) * count;
}

Val RealTransform(Grad& g, int) {
  const Val full = Fit(g.dy(), Join({Dims(g.dy(), 0, -1), At(g.x(1), -1)}));
  const Val signal = RealPart(Op(("IFFT" + Suffix(g)).c_str(), full));
  return Fit(signal * Product(g.x(1), signal.dtype()), ShapeOf(g.x()));
}

// Each frequency also stands for its mirror image, unless it is its own.
Val InverseRealTransform(Grad& g, int) {
  const DType dtype = g.x().dtype();
  const Val length = At(g.x(1), -1), frequencies = Iota(length / 2 + 1);
  const Val uses = Cast(Where(Equal(frequencies * 2 % length, 0), 1, 2), dtype);
  const Val spectrum = g.Op(("RFFT" + Suffix(g)).c_str(), {g.dy(), g.x(1)});
  return Fit(spectrum * (uses / Product(g.x(1), dtype)), ShapeOf(g.x()));
}

}  // namespace

TFC_GRADIENTS(signal, fft) {
  rules.Add("FFT FFT2D FFT3D IFFT IFFT2D IFFT3D", kShapes, Transform);
  rules.Add("RFFT RFFT2D RFFT3D", kShapes, RealTransform);
  rules.Add("IRFFT IRFFT2D IRFFT3D", kShapes, InverseRealTransform);
  rules.Refuse("AudioSpectrogram Mfcc", "The functions of tf.signal can be differentiated.");
}

}  // namespace tfcore
