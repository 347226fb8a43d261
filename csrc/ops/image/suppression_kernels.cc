// Non-max suppression: take boxes from the best score down, and drop or weaken those that overlap
// a box already taken.
#include <algorithm>
#include <cmath>

#include "base/thread_pool.h"
#include "core/convert.h"
#include "core/kernel.h"

namespace tfcore {
namespace {

struct Detection {
  // Ties go to the lower class, and then to the lower index.
  bool operator<(const Detection& other) const {
    if (score != other.score) return score < other.score;
    return label != other.label ? label > other.label : box > other.box;
  }

  float score;
  int32_t box;
  int32_t label;
  int32_t compared = 0;  // with how many of the selected boxes its score is up to date
};

struct Criteria {
  int64_t limit;
  float overlap;
  float score;
  float sigma = 0;  // if positive, overlaps lower a score instead of dropping the box
};

// A box is two opposite corners, (y, x) each, in any order.
float IntersectionOverUnion(const float* a, const float* b) {
  float area_a = 1, area_b = 1, shared = 1;
  for (int axis = 0; axis < 2; ++axis) {
    const auto [low_a, high_a] = std::minmax(a[axis], a[axis + 2]);
    const auto [low_b, high_b] = std::minmax(b[axis], b[axis + 2]);
    area_a *= high_a - low_a;
    area_b *= high_b - low_b;
    shared *= std::max(std::min(high_a, high_b) - std::max(low_a, low_b), 0.0f);
  }
  return area_a <= 0 || area_b <= 0 ? 0 : shared / (area_a + area_b - shared);
}

// `scores` is a matrix of boxes by classes, of which the column `label` takes part.
std::vector<Detection> Select(const float* scores, int64_t boxes, int64_t classes, int32_t label,
                              const Criteria& criteria,
                              FunctionRef<float(int64_t candidate, int64_t selected)> overlap) {
  TFC_REQUIRE(boxes <= INT32_MAX, boxes, " boxes are too many for int32 indices");
  std::vector<Detection> heap, selected;
  for (int32_t box = 0; box < boxes; ++box) {
    const float score = scores[box * classes + label];
    if (score > criteria.score) heap.push_back({score, box, label});
  }
  std::make_heap(heap.begin(), heap.end());
  while (!heap.empty() && std::ssize(selected) < criteria.limit) {
    std::pop_heap(heap.begin(), heap.end());
    Detection best = heap.back();
    heap.pop_back();
    const float previous = best.score;
    for (int64_t i = std::ssize(selected) - 1; i >= best.compared && best.score > criteria.score;
         --i) {
      const float amount = overlap(best.box, selected[i].box);
      if (criteria.sigma > 0) {
        best.score *= std::exp(-0.5f / criteria.sigma * amount * amount);
      } else if (amount > criteria.overlap) {
        best.score = -INFINITY;
      }
    }
    best.compared = static_cast<int32_t>(selected.size());
    if (best.score == previous) {
      selected.push_back(best);
    } else if (best.score > criteria.score) {
      heap.push_back(best);
      std::push_heap(heap.begin(), heap.end());
    }
  }
  return selected;
}

float Argument(const KernelContext& ctx, int input, float if_absent = 0) {
  return input < ctx.num_inputs() ? static_cast<float>(ctx.input(input).ToDouble()) : if_absent;
}

void CheckIouThreshold(float threshold) {
  TFC_REQUIRE(threshold >= 0 && threshold <= 1, "iou_threshold must be between 0 and 1, but is ",
              threshold);
}

// The outputs are the indices, then the scores if there are three, and last the count if several.
void SetSelection(KernelContext& ctx, Shape shape, const std::vector<Detection>& selected) {
  if (shape[0] == kUnknownDim) shape[0] = std::ssize(selected);
  Tensor indices = Tensor::Zeros(DType::kInt32, shape),
         scores = Tensor::Zeros(DType::kFloat32, shape);
  for (size_t i = 0; i < selected.size(); ++i) {
    indices.data<int32_t>()[i] = selected[i].box;
    scores.data<float>()[i] = selected[i].score;
  }
  ctx.set_output(0, indices);
  const int last = ctx.num_outputs() - 1;
  if (last > 1) ctx.set_output(1, Convert(scores, ctx.output_type(1)));
  if (last > 0) ctx.set_output(last, Tensor::Scalar(static_cast<int32_t>(selected.size())));
}

// Each version adds inputs to those of the one before.
void NonMaxSuppression(KernelContext& ctx) {
  const Shape shape = ctx.InferShapes()[0];
  const Criteria criteria{
      .limit = ctx.input(2).ToInt(),
      .overlap = ctx.num_inputs() > 3 ? Argument(ctx, 3) : ctx.attrs().GetFloat("iou_threshold"),
      .score = Argument(ctx, 4, -INFINITY),
      .sigma = Argument(ctx, 5)};
  CheckIouThreshold(criteria.overlap);
  TFC_REQUIRE(criteria.sigma >= 0, "soft_nms_sigma must not be negative, but is ", criteria.sigma);
  const Tensor boxes = Convert(ctx.input(0), DType::kFloat32);
  const Tensor scores = Convert(ctx.input(1), DType::kFloat32);
  const auto overlap = [&](int64_t a, int64_t b) {
    return IntersectionOverUnion(boxes.data<float>() + 4 * a, boxes.data<float>() + 4 * b);
  };
  SetSelection(ctx, shape, Select(scores.data<float>(), scores.size(), 1, 0, criteria, overlap));
}

void SuppressWithOverlaps(KernelContext& ctx) {
  const Shape shape = ctx.InferShapes()[0];
  const Criteria criteria{ctx.input(2).ToInt(), Argument(ctx, 3), Argument(ctx, 4)};
  const int64_t count = ctx.input(1).size();
  const auto overlap = [&](int64_t a, int64_t b) {
    return ctx.input(0).data<float>()[a * count + b];
  };
  SetSelection(ctx, shape, Select(ctx.input(1).data<float>(), count, 1, 0, criteria, overlap));
}

// Suppresses within each class of each image, and keeps the image's best over all classes.
void CombinedSuppression(KernelContext& ctx) {
  const std::vector<Shape> shapes = ctx.InferShapes();
  for (int i = 0; i < 4; ++i) ctx.set_output(i, Tensor::Zeros(ctx.output_type(i), shapes[i]));
  const int64_t batch = shapes[1][0], capacity = shapes[1][1];
  const Criteria criteria{std::min(ctx.input(2).ToInt(), capacity), Argument(ctx, 4),
                          Argument(ctx, 5)};
  CheckIouThreshold(criteria.overlap);
  const bool clip = ctx.attrs().GetBool("clip_boxes");
  const Tensor& scores = ctx.input(1);
  if (scores.size() == 0) return;
  const int64_t count = scores.dim(1), classes = scores.dim(2), variants = ctx.input(0).dim(2);
  const auto corners = [&](int64_t image, int64_t box, int64_t label) {
    return ctx.input(0).data<float>() +
           4 * ((image * count + box) * variants + (variants > 1 ? label : 0));
  };

  std::vector<std::vector<Detection>> found(batch * classes);
  ParallelFor(batch * classes, 50 * static_cast<double>(count), [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t image = task / classes;
      const auto label = static_cast<int32_t>(task % classes);
      const auto overlap = [&](int64_t a, int64_t b) {
        return IntersectionOverUnion(corners(image, a, label), corners(image, b, label));
      };
      found[task] = Select(scores.data<float>() + image * count * classes, count, classes, label,
                           criteria, overlap);
    }
  });

  for (int64_t image = 0; image < batch; ++image) {
    std::vector<Detection> heap;
    for (int64_t task = image * classes; task < (image + 1) * classes; ++task) {
      for (const Detection& detection : found[task]) heap.push_back(detection);
    }
    std::make_heap(heap.begin(), heap.end());
    const int64_t valid = std::min<int64_t>(std::ssize(heap), capacity);
    ctx.output(3).data<int32_t>()[image] = static_cast<int32_t>(valid);
    for (int64_t slot = image * capacity; slot < image * capacity + valid;
         ++slot, heap.pop_back()) {
      std::pop_heap(heap.begin(), heap.end());
      const Detection& best = heap.back();
      for (int i = 0; i < 4; ++i) {
        const float value = corners(image, best.box, best.label)[i];
        ctx.output(0).data<float>()[4 * slot + i] = clip ? std::clamp(value, 0.0f, 1.0f) : value;
      }
      ctx.output(1).data<float>()[slot] = best.score;
      ctx.output(2).data<float>()[slot] = static_cast<float>(best.label);
    }
  }
}

}  // namespace

TFC_KERNELS(image, suppression) {
  constexpr TypeSet kTypes = DType::kFloat32 | DType::kFloat16;
  TFC_KERNEL(NonMaxSuppression, NonMaxSuppression);
  TFC_KERNEL(NonMaxSuppressionV2, NonMaxSuppression).Types("T", kTypes);
  TFC_KERNEL(NonMaxSuppressionV3, NonMaxSuppression).Types("T", kTypes);
  TFC_KERNEL(NonMaxSuppressionV4, NonMaxSuppression).Types("T", kTypes);
  TFC_KERNEL(NonMaxSuppressionV5, NonMaxSuppression).Types("T", kTypes);
  TFC_KERNEL(NonMaxSuppressionWithOverlaps, SuppressWithOverlaps);
  TFC_KERNEL(CombinedNonMaxSuppression, CombinedSuppression);
}

}  // namespace tfcore
