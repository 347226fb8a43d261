#include <limits>

#include "autodiff/gradient.h"

namespace tfcore {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Applies the op of this node's kind of max pooling that has the suffix: "Grad" or "GradGrad".
Val MaxPoolOp(Grad& g, const char* suffix, Val x, Val y, Val gradient) {
  const std::string& op = g.node().op->name;
  if (op.ends_with("V2")) {
    return g.Op(StrCat("MaxPool", suffix, "V2").c_str(), {x, y, gradient, g.x(-2), g.x(-1)});
  }
  const char* kind = op.starts_with("MaxPool3D") ? "MaxPool3D" : "MaxPool";
  return g.Op(StrCat(kind, suffix).c_str(), {x, y, gradient});
}

Val MaxPoolGrad(Grad& g, int input) {
  if (input != 2) return ZerosLike(g.x(input));
  if (!g.Has("padding", "EXPLICIT")) return MaxPoolOp(g, "GradGrad", g.x(0), g.x(1), g.dy());
  const Val paddings = Reshape(Ints(g.attrs().GetInts("explicit_paddings")), Ints({-1, 2}));
  const Val x = Op("PadV2", {g.x(), paddings, Scalar(-kInfinity, g.x().dtype())});
  return g.Op("MaxPoolGradGrad", {x, g.x(1), Op("Pad", {g.dy(), paddings})},
              {{"padding", "VALID"}});
}

// Indices into the axes of x from `axis` on, as indices into all of it.
Val FlatIndices(Val indices, Val x, int axis) {
  const Val outer = axis < 0 ? Join({Dims(x, 0, -1), 1}) : Join({Dim(x, 0), 1, 1, 1});
  const Val inner_size = Op("Prod", {Dims(x, axis), Int(0)});
  const Val starts = Reshape(Iota(Op("Prod", {outer, Int(0)})) * inner_size, outer);
  return Cast(indices, DType::kInt32) + starts;
}

Val ArgmaxIndices(Grad& g, Val argmax) {
  return g.flag("include_batch_in_index") ? argmax : FlatIndices(argmax, g.x(), 1);
}

Val Scattered(Val values, Val flat_indices, Val x) {
  return LikeInput(AddRows(values, flat_indices, SizeOf(x)), x);
}

Val NthElement(Grad& g, int) {
  const Val is_chosen = Cast(Equal(g.x(), Expand(g.y(), -1)), g.x().dtype());
  return is_chosen * Expand(g.dy(), -1) / Sum(is_chosen, -1, true);
}

Vals Dilation(Grad& g) {
  const Val filter = g.x(1);
  const Shape window = filter.shape();
  TFC_REQUIRE(window.dim(0) >= 0 && window.dim(1) >= 0, "the filter's size must be known");
  const int64_t sizes[] = {1, window[0], window[1], 1};
  const auto patches = [&](Val image) {
    const Val flat = g.Op("ExtractImagePatches", {image}, {{"ksizes", AttrValue::Ints(sizes)}});
    return Reshape(flat, Join({Dims(flat, 0, 3), ShapeOf(filter)}));
  };
  const Val is_inside = patches(Op("OnesLike", g.x())) > 0;
  const Val sums = Where(is_inside, patches(g.x()) + filter, -kInfinity);
  return {Op("Max", {sums, Ints({3, 4})})};
}

Vals LocalResponse(Grad& g) {
  const AttrMap& attrs = g.attrs();
  const Val x = g.x(), channels = Iota(Dim(x, 3));
  const Val is_near = Op("Abs", Expand(channels, 1) - channels) <= g.number("depth_radius");
  const Val energy = MatMul(x * x, Cast(is_near, x.dtype()));
  const Val base = energy * attrs.GetFloat("alpha") + attrs.GetFloat("bias");
  return {x * Binary("Pow", base, -attrs.GetFloat("beta"))};
}

// How per-channel values meet a batch.
class Channels {
 public:
  Channels(Grad& g, Val x) {
    const std::string& format = g.attrs().GetString("data_format");
    std::vector<int64_t> axes, shape;
    for (int axis = 0; axis < std::ssize(format); ++axis) {
      shape.push_back(format[axis] == 'C' ? -1 : 1);
      if (format[axis] != 'C') axes.push_back(axis);
    }
    axes_ = Ints(axes);
    shape_ = Ints(shape);
    count_ = Cast(Op("Prod", {Gather(ShapeOf(x), axes_), Int(0)}), DType::kFloat32);
  }

  Val Spread(Val values) const { return Reshape(values, shape_); }
  Val Total(Val x) const { return Sum(x, axes_); }
  Val Mean(Val x) const { return Total(x) / count_; }
  Val count() const { return count_; }

 private:
  Val axes_, shape_, count_;
};

Vals BatchNormFormula(Grad& g) {
  const Val x = Cast(g.x(), DType::kFloat32);
  const Channels channels(g, x);
  Val mean = g.x(3), variance = g.x(4), running_mean = mean, running_variance = variance;
  if (g.flag("is_training")) {
    running_mean = mean = channels.Mean(x);
    variance = channels.Mean(Op("Square", x - channels.Spread(mean)));
    running_variance = variance * channels.count() / Binary("Maximum", channels.count() - 1, 1);
    if (const double weight = g.attrs().GetFloat("exponential_avg_factor"); weight != 1) {
      running_mean = running_mean * weight + g.x(3) * (1 - weight);
      running_variance = running_variance * weight + g.x(4) * (1 - weight);
    }
  }
  const Val gain = g.x(1) * Op("Rsqrt", variance + g.attrs().GetFloat("epsilon"));
  const Val y = (x - channels.Spread(mean)) * channels.Spread(gain) + channels.Spread(g.x(2));
  return {y, running_mean, running_variance, mean, variance};
}

void BatchNorm(Grad& g) {
  bool is_usual = !g.wants(3) && !g.wants(4);
  for (int i = 1; i < 5; ++i) is_usual = is_usual && !g.has_dy(i);
  if (!is_usual) return g.Through(&BatchNormFormula);
  const bool is_training = g.flag("is_training");
  const Val mean = is_training ? g.y(3) : g.x(3), variance = is_training ? g.y(4) : g.x(4);
  const Val gradients =
      g.num_outputs() > 5
          ? g.Op("FusedBatchNormGradV3", {g.dy(), g.x(), g.x(1), mean, variance, g.y(5)})
          : g.Op("FusedBatchNormGradV2", {g.dy(), g.x(), g.x(1), mean, variance});
  for (int i = 0; i < 3; ++i) g.set(i, gradients[i]);
}

Vals BatchNormGradFormula(Grad& g) {
  const Val dy = Cast(g.x(0), DType::kFloat32), x = Cast(g.x(1), DType::kFloat32);
  const Channels channels(g, x);
  const Val inverse_deviation = Op("Rsqrt", g.x(4) + g.attrs().GetFloat("epsilon"));
  const Val normal = (x - channels.Spread(g.x(3))) * channels.Spread(inverse_deviation);
  Val rest = dy;
  if (g.flag("is_training")) {
    rest = dy - channels.Spread(channels.Mean(dy)) -
           normal * channels.Spread(channels.Mean(dy * normal));
  }
  return {rest * channels.Spread(g.x(2) * inverse_deviation), channels.Total(dy * normal),
          channels.Total(dy)};
}

Vals GlobalNormalization(Grad& g) {
  const Val normal =
      (g.x() - g.x(1)) * Op("Rsqrt", g.x(2) + g.attrs().GetFloat("variance_epsilon"));
  return {(g.flag("scale_after_normalization") ? normal * g.x(4) : normal) + g.x(3)};
}

}  // namespace

TFC_GRADIENTS(nn, nn) {
  rules.Add("AvgPool AvgPool3D", kShapes, [](Grad& g, int) {
    return g.Op(g.Is("AvgPool") ? "AvgPoolGrad" : "AvgPool3DGrad", {ShapeOf(g.x()), g.dy()});
  });
  rules.Add("AvgPoolGrad AvgPool3DGrad", kShapes, [](Grad& g, int) {
    return g.Op(g.Is("AvgPoolGrad") ? "AvgPool" : "AvgPool3D", {g.dy()});
  });
  rules.Add("MaxPool MaxPoolV2 MaxPool3D", kAll,
            [](Grad& g, int) { return MaxPoolOp(g, "Grad", g.x(), g.y(), g.dy()); });
  rules.Add("MaxPoolGrad MaxPoolGradV2 MaxPool3DGrad", kInputs, MaxPoolGrad);
  rules.Add("MaxPoolGradGrad MaxPoolGradGradV2 MaxPool3DGradGrad", kInputs, [](Grad& g, int i) {
    return i == 2 ? MaxPoolOp(g, "Grad", g.x(0), g.x(1), g.dy()) : ZerosLike(g.x(i));
  });
  rules.Add("MaxPoolWithArgmax", kShapes,
            [](Grad& g, int) { return Scattered(g.dy(), ArgmaxIndices(g, g.y(1)), g.x()); });
  rules.Add("MaxPoolGradWithArgmax", kShapes, [](Grad& g, int i) {
    return i == 0 ? Val() : Gather(Reshape(g.dy(), Ints({-1})), ArgmaxIndices(g, g.x(2)));
  });
  rules.Moves("ExtractImagePatches ExtractVolumePatches");
  rules.Formula("Dilation2D", Dilation);

  rules.Add("TopK TopKV2", kShapes,
            [](Grad& g, int) { return Scattered(g.dy(), FlatIndices(g.y(1), g.x(), -1), g.x()); });
  rules.Add("NthElement", kAll, NthElement);

  rules.Formula("LRN", LocalResponse);
  rules.Refuse("LRNGrad Dilation2DBackpropInput Dilation2DBackpropFilter",
               "Differentiate the forward op itself twice.");
  rules.Add("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", kAll, BatchNorm);
  rules.Formula("FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3",
                BatchNormGradFormula);
  rules.Formula("BatchNormWithGlobalNormalization", GlobalNormalization);
}

}  // namespace tfcore
