// MatMul, its batched forms and Einsum. Each comes down to one contraction of two views.
#include <algorithm>
#include <optional>

#include "base/registry.h"
#include "kernels/reduce.h"
#include "nvidia/blas.h"

namespace tfcore::gpu {
namespace {

// Some neighbouring axes as one.
struct Run {
  int64_t size, stride;
};

std::optional<Run> AsOneAxis(const View& view, int first, int last) {
  const Layout<1> merged(Part(view.dims, first, last), Part(view.strides, first, last));
  if (merged.rank > 1) return std::nullopt;
  return Run{merged.size, merged.strides[0][0]};
}

// The axes before `rows` are the batch, and those from `columns` on are the columns.
std::optional<Matrices> InPlace(const View& view, int rows, int columns) {
  const std::optional<Run> batch = AsOneAxis(view, 0, rows), down = AsOneAxis(view, rows, columns),
                           across = AsOneAxis(view, columns, view.rank());
  if (!batch || !down || !across) return std::nullopt;
  for (const bool is_column_major : {false, true}) {
    const Run line = is_column_major ? *down : *across, lines = is_column_major ? *across : *down;
    const int64_t line_stride = lines.size == 1 ? line.size : lines.stride;
    if ((line.size == 1 || line.stride == 1) && line_stride >= line.size)
      return Matrices{view.floats(), is_column_major, line_stride, batch->stride};
  }
  return std::nullopt;
}

Matrices AsMatrices(Context& ctx, const View& view, int rows, int columns) {
  const std::optional<Matrices> matrices = InPlace(view, rows, columns);
  return matrices ? *matrices : *InPlace(Dense(ctx, view), rows, columns);
}

// a[batch, rows, depth] times b[batch, depth, columns], where each of those is any number of axes.
void Contract(Context& ctx, const View& a, const View& b, int batch_rank, int depth_rank,
              const Tensor& result) {
  const int a_depth = a.rank() - depth_rank, b_columns = batch_rank + depth_rank;
  ProductSize size{CountOf(Part(a.dims, 0, batch_rank)), CountOf(Part(a.dims, batch_rank, a_depth)),
                   CountOf(Part(a.dims, a_depth)), CountOf(Part(b.dims, b_columns))};
  if (result.size() == 0 || size.depth == 0) return void(FillWithZeros(ctx, result));
  Matrices left = AsMatrices(ctx, a, batch_rank, a_depth);
  const Matrices right = AsMatrices(ctx, b, batch_rank, b_columns);
  // One matrix of weights for a whole batch makes one tall product.
  if (right.batch_stride == 0 && !left.is_column_major &&
      left.batch_stride == size.rows * left.line_stride && size.rows * size.batch <= INT32_MAX) {
    size = {1, size.batch * size.rows, size.depth, size.columns};
    left.batch_stride = 0;
  }
  MultiplyMatrices(ctx.stream(), size, left, right, result.data<float>());
}

enum class Batches { kNone, kEqual, kBroadcast };

template <Batches kBatches>
struct MatMul {
  explicit MatMul(Attrs attrs)
      : transposes{attrs.Bool(kBatches == Batches::kNone ? "transpose_a" : "adj_x"),
                   attrs.Bool(kBatches == Batches::kNone ? "transpose_b" : "adj_y")} {}

  View Operand(Context& ctx, int index) const {
    View view = ctx.Input(index);
    const int last = view.rank() - 1;
    TFC_REQUIRE(kBatches == Batches::kNone ? last == 1 : last >= 1, "input ", index, " must be ",
                kBatches == Batches::kNone ? "a matrix" : "matrices", ", not of shape ", view.dims);
    if (transposes[index]) {
      std::swap(view.dims[last - 1], view.dims[last]);
      std::swap(view.strides[last - 1], view.strides[last]);
    }
    return view;
  }

  void operator()(Context& ctx) const {
    const View a = Operand(ctx, 0), b = Operand(ctx, 1);
    const Dims a_batch = Part(a.dims, 0, a.rank() - 2), a_matrix = Part(a.dims, a.rank() - 2);
    const Dims b_batch = Part(b.dims, 0, b.rank() - 2), b_matrix = Part(b.dims, b.rank() - 2);
    TFC_REQUIRE(
        a_matrix[1] == b_matrix[0] && (kBatches == Batches::kBroadcast || a_batch == b_batch),
        "cannot multiply shape ", a.dims, " by shape ", b.dims, ", after any transposes");
    const Dims batch = Broadcast(a_batch, b_batch);
    Contract(ctx, a.BroadcastTo(Concatenate(batch, a_matrix)),
             b.BroadcastTo(Concatenate(batch, b_matrix)), RankOf(batch), 1,
             ctx.Output(0, Concatenate(batch, {a_matrix[0], b_matrix[1]})));
  }

  bool transposes[2];
};

// A label for each axis: its character, or under an ellipsis -1 for the last axis, -2 before it...
using Labels = Dims;

bool Has(const Labels& labels, int64_t label) {
  return std::find(labels.begin(), labels.end(), label) != labels.end();
}

struct Labelled {
  // With one axis for each of the labels, in that order. Axes that share one give their diagonal.
  View As(const Labels& wanted) const {
    View result = view;
    result.dims.assign(wanted.size(), 1);
    result.strides.assign(wanted.size(), 0);
    for (int axis = 0; axis < view.rank(); ++axis) {
      const auto place = std::find(wanted.begin(), wanted.end(), labels[axis]) - wanted.begin();
      result.dims[place] = view.dims[axis];
      result.strides[place] += view.strides[axis];
    }
    return result;
  }

  View view;
  Labels labels;
};

class Einsum {
 public:
  explicit Einsum(Attrs attrs) : equation_(attrs.String("equation")) {
    const size_t arrow = equation_.find("->");
    Expect(arrow != kNowhere && arrow == equation_.rfind("->"), "must have exactly one '->'");
    const std::string left = equation_.substr(0, arrow);
    const size_t comma = left.find(',');
    Expect(comma == left.rfind(','), "has more than two operands");
    inputs_.push_back(Parse(left.substr(0, comma)));
    if (comma != kNowhere) inputs_.push_back(Parse(left.substr(comma + 1)));
    output_ = Parse(equation_.substr(arrow + 2));
    Expect(std::ssize(inputs_) == attrs.Int("N"), "does not have an operand for each input");
    for (const char name : output_.names)
      Expect(name != ',' && left.find(name) != kNowhere, "has an output label that no operand has");
  }

  void operator()(Context& ctx) const {
    std::map<int64_t, int64_t> sizes;
    std::vector<Labelled> operands;
    int ellipsis_rank = 0;
    for (int i = 0; i < std::ssize(inputs_); ++i) {
      operands.push_back(Bind(ctx.Input(i), inputs_[i], sizes));
      ellipsis_rank = std::max(ellipsis_rank, operands[i].view.rank() - inputs_[i].count());
    }
    Expect(ellipsis_rank == 0 || output_.ellipsis >= 0, "needs an ellipsis in its output");
    const Labels wanted = output_.Expand(ellipsis_rank);
    const auto dims_of = [&](Labels labels) {
      for (int64_t& label : labels) label = sizes[label];
      return labels;
    };
    const Tensor result = ctx.Output(0, dims_of(wanted));

    // The output's labels without repeats come first, by the operands that have them.
    const Labels left = operands[0].labels,
                 right = operands.size() > 1 ? operands[1].labels : Labels();
    Labels batch, rows, columns, depth, left_only, right_only, seen;
    for (const int64_t label : Concatenate(wanted, Concatenate(left, right))) {
      if (Has(seen, label)) continue;
      seen.push_back(label);
      const bool in_left = Has(left, label), in_right = Has(right, label);
      if (Has(wanted, label)) {
        (!in_right ? rows : in_left ? batch : columns).push_back(label);
      } else {
        (!in_right ? left_only : in_left ? depth : right_only).push_back(label);
      }
    }
    const auto arrange = [&](const Labelled& operand, const Labels& kept, const Labels& summed) {
      const Labels all = Concatenate(kept, summed);
      return SumLastAxes(ctx, operand.As(all).BroadcastTo(dims_of(all)), RankOf(summed));
    };
    const Labels computed = Concatenate(batch, Concatenate(rows, columns));
    View value = arrange(operands[0], Concatenate(batch, Concatenate(rows, depth)), left_only);
    if (operands.size() == 2) {
      const bool is_direct = computed == wanted;
      const Tensor product = is_direct ? result : ctx.Temporary(TF_FLOAT, dims_of(computed));
      Contract(ctx, value,
               arrange(operands[1], Concatenate(batch, Concatenate(depth, columns)), right_only),
               RankOf(batch), RankOf(depth), product);
      if (is_direct) return;
      value = product;
    }
    if (computed.size() < wanted.size()) FillWithZeros(ctx, result);
    Copy(ctx, Labelled{result, wanted}.As(computed), value);
  }

 private:
  static constexpr size_t kNowhere = std::string::npos;

  struct Subscripts {
    int count() const { return static_cast<int>(names.size()); }
    Labels Expand(int ellipsis_rank) const {
      Labels labels;
      for (int i = 0; i <= count(); ++i) {
        for (int left = i == ellipsis ? ellipsis_rank : 0; left > 0; --left)
          labels.push_back(-left);
        if (i < count()) labels.push_back(static_cast<unsigned char>(names[i]));
      }
      return labels;
    }

    std::string names;
    int ellipsis = -1;  // its place among the names
  };

  void Expect(bool condition, const char* otherwise) const {
    TFC_REQUIRE(condition, "the equation '", equation_, "' ", otherwise);
  }

  Subscripts Parse(const std::string& text) const {
    Subscripts subscripts{text};
    if (const size_t at = text.find("..."); at != kNowhere) {
      subscripts.ellipsis = static_cast<int>(at);
      subscripts.names.erase(at, 3);
    }
    Expect(subscripts.names.find('.') == kNowhere, "has a period outside of an ellipsis");
    return subscripts;
  }

  // Only the axes under an ellipsis broadcast.
  Labelled Bind(const Tensor& input, const Subscripts& subscripts,
                std::map<int64_t, int64_t>& sizes) const {
    const int spare = input.rank() - subscripts.count();
    TFC_REQUIRE(spare == 0 || (spare > 0 && subscripts.ellipsis >= 0), "the equation '", equation_,
                "' names ", subscripts.count(), " axes of an operand of shape ", input.dims);
    Labelled operand{input, subscripts.Expand(spare)};
    for (int axis = 0; axis < input.rank(); ++axis) {
      const int64_t label = operand.labels[axis], dim = input.dims[axis];
      int64_t& size = sizes.emplace(label, dim).first->second;
      if (label < 0 && size == 1) size = dim;
      TFC_REQUIRE(size == dim || (label < 0 && dim == 1), "the equation '", equation_,
                  "' gives axis ", axis, " of shape ", input.dims, " the size ", size);
    }
    return operand;
  }

  static View SumLastAxes(Context& ctx, const View& view, int count) {
    if (count == 0) return view;
    std::vector<bool> is_reduced(view.rank() - count, false);
    is_reduced.resize(view.rank(), true);
    const Tensor sum = ctx.Temporary(TF_FLOAT, Part(view.dims, 0, view.rank() - count));
    SumOf(ctx, Reduction::Of(view, is_reduced), view.floats(), sum.data<float>());
    return sum;
  }

  std::string equation_;
  std::vector<Subscripts> inputs_;
  Subscripts output_;
};

}  // namespace

void RegisterProductKernels() {
  Register<MatMul<Batches::kNone>>("MatMul", {{"T", kFloat}});
  Register<MatMul<Batches::kEqual>>("BatchMatMul", {{"T", kFloat}});
  Register<MatMul<Batches::kBroadcast>>("BatchMatMulV2", {{"T", kFloat}});
  Register<MatMul<Batches::kBroadcast>>("BatchMatMulV3",
                                        {{"Ta", kFloat}, {"Tb", kFloat}, {"Tout", kFloat}});
  Register<Einsum>("Einsum", {{"T", kFloat}});
}

}  // namespace tfcore::gpu
