// Probabilities are kept as logarithms, in double precision. Unless said, the blank is the last
// class.
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "core/kernel.h"
#include "ops/common/sparse_rows.h"

namespace tfcore {
namespace {

using Labels = std::vector<int64_t>;

constexpr double kImpossible = -std::numeric_limits<double>::infinity();

double LogAdd(double a, double b) {
  if (a < b) std::swap(a, b);
  return b == kImpossible ? a : a + std::log1p(std::exp(b - a));
}

class Logits {
 public:
  explicit Logits(const KernelContext& ctx)
      : values_(ctx.input(0)), lengths_(ctx.input(ctx.num_inputs() - 1)) {
    ctx.InferShapes();
    TFC_REQUIRE(values_.size() > 0, "inputs must not be empty, but has shape ", values_.shape());
    for (int64_t b = 0; b < batch(); ++b) {
      if (steps(b) <= values_.dim(0)) continue;
      Fail(Code::kFailedPrecondition, "sequence_length[", b, "] = ", steps(b), " exceeds the ",
           values_.dim(0), " steps of the inputs");
    }
  }

  int64_t batch() const { return values_.shape()[1]; }
  int64_t classes() const { return values_.shape()[2]; }
  int64_t steps(int64_t b) const { return lengths_.data<int32_t>()[b]; }
  int64_t offset(int64_t t, int64_t b) const { return (t * batch() + b) * classes(); }
  const double* row(int64_t t, int64_t b) const { return values_.data<double>() + offset(t, b); }

  std::vector<double> LogSoftmax(int64_t t, int64_t b) const {
    std::vector<double> result(row(t, b), row(t, b) + classes());
    const double largest = *std::max_element(result.begin(), result.end());
    double sum = 0;
    for (const double value : result) sum += std::exp(value - largest);
    const double shift = largest + std::log(sum);
    for (double& value : result) value -= shift;
    return result;
  }

 private:
  const Tensor& values_;
  const Tensor& lengths_;
};

// One sequence of labels for each item of the batch.
struct Decoded {
  void Append(const Labels& sequence) {
    labels.insert(labels.end(), sequence.begin(), sequence.end());
    splits.push_back(std::ssize(labels));
  }
  void SetOutputs(KernelContext& ctx, int path) const {
    const int paths = ctx.num_outputs() / 3;
    SparseLayout layout = LayoutOfRows(splits);
    ctx.set_output(path, std::move(layout.indices));
    ctx.set_output(paths + path, Tensor::FromInts(DType::kInt64, labels));
    ctx.set_output(2 * paths + path, std::move(layout.dense_shape));
  }

  Labels labels;
  std::vector<int64_t> splits = {0};
};

void MergeRepeats(Labels& labels) {
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
}

void GreedyDecoder(KernelContext& ctx) {
  const Logits logits(ctx);
  const int64_t classes = logits.classes(), blank = ctx.attrs().GetInt("blank_index");
  TFC_REQUIRE(blank >= -classes && blank < classes, "blank_index = ", blank, " is not one of the ",
              classes, " classes");
  auto* costs = ctx.Allocate(3, {logits.batch(), 1}).data<double>();
  Decoded decoded;
  for (int64_t b = 0; b < logits.batch(); ++b) {
    Labels labels;
    costs[b] = 0;
    for (int64_t t = 0; t < logits.steps(b); ++t) {
      const double* row = logits.row(t, b);
      labels.push_back(std::max_element(row, row + classes) - row);
      costs[b] -= row[labels.back()];
    }
    if (ctx.attrs().GetBool("merge_repeated")) MergeRepeats(labels);
    std::erase(labels, blank < 0 ? blank + classes : blank);
    decoded.Append(labels);
  }
  decoded.SetOutputs(ctx, 0);
}

// Prefix beam search. Prefixes form a tree, and are numbered in the order that they first appear.
class BeamSearch {
 public:
  explicit BeamSearch(int64_t width) : width_(width), prefixes_(1) {
    prefixes_[0].now = {0, 0, kImpossible};
    beam_.emplace(0, 0);
  }

  void Step(const std::vector<double>& scores) {
    const std::vector<int64_t> beam = Best();
    beam_.clear();
    for (const int64_t p : beam) prefixes_[p].before = prefixes_[p].now;
    for (const int64_t p : beam) {
      Prefix& prefix = prefixes_[p];
      Score& now = prefix.now;
      if (p != 0) {
        if (prefixes_[prefix.parent].now.total > kImpossible) {
          now.label = LogAdd(now.label, Before(prefix.parent, prefix.label));
        }
        now.label += scores[prefix.label];
      }
      now.blank = prefix.before.total + scores.back();
      now.total = LogAdd(now.blank, now.label);
      Enter(p);
    }
    for (const int64_t p : beam) {
      if (!WouldEnter(prefixes_[p].before.total)) continue;
      for (int64_t label = 0; label + 1 < std::ssize(scores); ++label) {
        Extend(p, label, scores[label] + Before(p, label));
      }
    }
  }

  // The prefixes in the beam, the likeliest first.
  std::vector<int64_t> Best() const {
    std::vector<int64_t> best;
    for (auto entry = beam_.rbegin(); entry != beam_.rend(); ++entry) best.push_back(entry->second);
    return best;
  }
  double ScoreOf(int64_t p) const { return prefixes_[p].now.total; }
  Labels LabelsOf(int64_t p) const {
    Labels labels;
    for (; p != 0; p = prefixes_[p].parent) labels.push_back(prefixes_[p].label);
    std::reverse(labels.begin(), labels.end());
    return labels;
  }

 private:
  // Of all the paths that give a prefix, of those that end in a blank, and of the others.
  struct Score {
    double total = kImpossible;
    double blank = kImpossible;
    double label = kImpossible;
  };
  struct Prefix {
    int64_t parent = 0;
    int64_t label = -1;
    Score before;
    Score now;  // impossible unless the prefix is in the beam
  };

  // The paths that `label` may follow: a repeat needs a blank between.
  double Before(int64_t p, int64_t label) const {
    return label == prefixes_[p].label ? prefixes_[p].before.blank : prefixes_[p].before.total;
  }
  bool WouldEnter(double total) const {
    return total > kImpossible && (std::ssize(beam_) < width_ || total > beam_.begin()->first);
  }
  void Enter(int64_t p) {
    if (std::isnan(prefixes_[p].now.total)) prefixes_[p].now = {};
    if (std::ssize(beam_) == width_) {
      prefixes_[beam_.begin()->second].now = {};
      beam_.erase(beam_.begin());
    }
    beam_.emplace(prefixes_[p].now.total, p);
  }

  void Extend(int64_t parent, int64_t label, double total) {
    auto child = children_.find({parent, label});
    if (child != children_.end() && ScoreOf(child->second) > kImpossible) return;
    if (!WouldEnter(total)) {
      // One that has just left the beam grows no further.
      if (child != children_.end()) prefixes_[child->second].before = {};
      return;
    }
    if (child == children_.end()) {
      child = children_.emplace(std::pair(parent, label), std::ssize(prefixes_)).first;
      prefixes_.push_back({parent, label});
    }
    prefixes_[child->second].now = {total, kImpossible, total};
    Enter(child->second);
  }

  int64_t width_;
  std::vector<Prefix> prefixes_;
  std::map<std::pair<int64_t, int64_t>, int64_t> children_;
  std::multimap<double, int64_t> beam_;
};

void BeamSearchDecoder(KernelContext& ctx) {
  const Logits logits(ctx);
  const int paths = ctx.num_outputs() / 3;
  auto* scores = ctx.Allocate(3 * paths, {logits.batch(), paths}).data<double>();
  std::vector<Decoded> decoded(paths);
  for (int64_t b = 0; b < logits.batch(); ++b) {
    BeamSearch search(ctx.attrs().GetInt("beam_width"));
    for (int64_t t = 0; t < logits.steps(b); ++t) search.Step(logits.LogSoftmax(t, b));
    const std::vector<int64_t> best = search.Best();
    TFC_REQUIRE(std::ssize(best) >= paths, "top_paths is ", paths, ", but the beam of sequence ", b,
                " holds only ", best.size());
    for (int i = 0; i < paths; ++i) {
      Labels labels = search.LabelsOf(best[i]);
      if (ctx.attrs().GetBool("merge_repeated")) MergeRepeats(labels);
      decoded[i].Append(labels);
      *scores++ = search.ScoreOf(best[i]);
    }
  }
  for (int i = 0; i < paths; ++i) decoded[i].SetOutputs(ctx, i);
}

std::vector<Labels> ReadLabels(const KernelContext& ctx, const Logits& logits) {
  std::vector<Labels> sequences(logits.batch());
  const auto* index = ctx.input(1).data<int64_t>();
  for (int64_t i = 0; i < ctx.input(2).size(); ++i, index += 2) {
    TFC_REQUIRE(index[0] >= 0 && index[0] < logits.batch() && index[1] >= 0, "labels_indices[", i,
                "] is out of bounds for a batch of ", logits.batch());
    TFC_REQUIRE(i == 0 || std::pair(index[-2], index[-1]) < std::pair(index[0], index[1]),
                "labels_indices[", i, "] is out of order");
    sequences[index[0]].push_back(ctx.input(2).data<int32_t>()[i]);
  }
  for (Labels& labels : sequences) {
    const int64_t blank = logits.classes() - 1;
    while (!labels.empty() && labels.back() >= blank) labels.pop_back();  // padding
    for (const int64_t label : labels) {
      TFC_REQUIRE(label >= 0 && label < blank, "labels must be in [0, ", blank, "), but one is ",
                  label);
    }
    if (ctx.attrs().GetBool("preprocess_collapse_repeated")) MergeRepeats(labels);
  }
  return sequences;
}

// The forward-backward algorithm. Odd states are the labels, and even ones the blanks around them.
double LossOf(const Logits& logits, int64_t b, const Labels& labels, bool merge, double* gradient) {
  const int64_t steps = logits.steps(b), states = 2 * std::ssize(labels) + 1;
  const auto class_of = [&](int64_t s) {
    return s % 2 == 0 ? logits.classes() - 1 : labels[s / 2];
  };
  const auto may_move = [&](int64_t from, int64_t to) {
    if (from < 0 || to >= states) return false;
    if (to == from) return merge || to % 2 == 0;
    return to == from + 1 || (to % 2 == 1 && (!merge || class_of(from) != class_of(to)));
  };

  Tensor table(DType::kFloat64, {steps, states});
  auto* forward = table.data<double>();
  for (int64_t t = 0; t < steps; ++t) {
    const std::vector<double> scores = logits.LogSoftmax(t, b);
    for (int64_t s = 0; s < states; ++s) {
      double sum = t == 0 && s < 2 ? 0 : kImpossible;
      for (int64_t from = s - 2; t > 0 && from <= s; ++from) {
        if (may_move(from, s)) sum = LogAdd(sum, forward[(t - 1) * states + from]);
      }
      forward[t * states + s] = sum + scores[class_of(s)];
    }
  }
  const double* end = forward + steps * states;
  const double total = states > 1 ? LogAdd(end[-1], end[-2]) : end[-1];

  std::vector<double> backward(states, kImpossible);
  for (int64_t s = std::max<int64_t>(states - 2, 0); s < states; ++s) backward[s] = 0;
  for (int64_t t = steps - 1; t >= 0; --t) {
    const std::vector<double> scores = logits.LogSoftmax(t, b);
    double* out = gradient + logits.offset(t, b);
    for (int64_t k = 0; k < logits.classes(); ++k) out[k] = std::exp(scores[k]);
    if (total == kImpossible) continue;
    for (int64_t s = 0; s < states; ++s) {
      out[class_of(s)] -= std::exp(forward[t * states + s] + backward[s] - total);
      double sum = kImpossible;
      for (int64_t to = s; to <= s + 2; ++to) {
        if (may_move(s, to)) sum = LogAdd(sum, backward[to] + scores[class_of(to)]);
      }
      backward[s] = sum;
    }
  }
  return -total;
}

void Loss(KernelContext& ctx) {
  const Logits logits(ctx);
  const std::vector<Labels> labels = ReadLabels(ctx, logits);
  Tensor losses = Tensor::Zeros(DType::kFloat64, {logits.batch()});
  Tensor gradient = Tensor::Zeros(DType::kFloat64, ctx.input(0).shape());
  for (int64_t b = 0; b < logits.batch(); ++b) {
    TFC_REQUIRE(logits.steps(b) >= 0, "sequence_length[", b, "] is negative");
    if (logits.steps(b) == 0) continue;
    if (std::ssize(labels[b]) > logits.steps(b)) {
      TFC_REQUIRE(ctx.attrs().GetBool("ignore_longer_outputs_than_inputs"), "sequence ", b, " has ",
                  labels[b].size(), " labels but only ", logits.steps(b),
                  " steps; set ignore_longer_outputs_than_inputs to skip it");
      continue;
    }
    losses.data<double>()[b] = LossOf(
        logits, b, labels[b], ctx.attrs().GetBool("ctc_merge_repeated"), gradient.data<double>());
  }
  ctx.set_output(0, std::move(losses));
  ctx.set_output(1, std::move(gradient));
}

}  // namespace

TFC_KERNELS(ctc, ctc) {
  constexpr DType kWide = DType::kFloat64, kNarrow = DType::kFloat32;
  TFC_KERNEL(CTCGreedyDecoder, GreedyDecoder).Types("T", kWide).Widen("T", kNarrow, kWide);
  TFC_KERNEL(CTCBeamSearchDecoder, BeamSearchDecoder).Types("T", kWide).Widen("T", kNarrow, kWide);
  TFC_KERNEL(CTCLoss, Loss).Types("T", kWide).Widen("T", kNarrow, kWide);
}

}  // namespace tfcore
