#include "ops/data/dataset.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/nesting.h"
#include "core/file_access.h"

namespace tfcore::data {
namespace {

// Beginning, reading and freeing a dataset each recurse into those that it is made of.
constexpr int kMaxDepth = 4096;

struct Listed final : Dataset {
  Ref<Cursor> Begin() const override {
    return MakeCursor([self = Ref<const Listed>::Share(this), next = size_t{0}](
                          RunEnvironment&, Element& out) mutable {
      if (next == self->elements.size()) return false;
      out = self->elements[next++];
      return true;
    });
  }

  std::vector<Element> elements;
};

const Tensor& InputNamed(const KernelContext& ctx, const char* name) {
  return ctx.input(ctx.node().InputRange(name).begin);
}

int DepthOfInputs(const KernelContext& ctx) {
  int depth = 0;
  for (int i = 0; i < ctx.num_inputs(); ++i) {
    if (ctx.input(i).dtype() != DType::kVariant) continue;
    for (const Ref<Object>& item : ctx.input(i).span<Ref<Object>>()) {
      if (const auto* dataset = dynamic_cast<const Dataset*>(item.get())) {
        depth = std::max(depth, dataset->depth);
      }
    }
  }
  return depth;
}

}  // namespace

Cursor::Cursor() = default;
Cursor::~Cursor() = default;

bool Cursor::Next(RunEnvironment& run, Element& out) {
  constexpr uint32_t kCallsBetweenClockReads = 16;
  if (has_ended_) return false;
  static thread_local int depth = 0;
  const NestingGuard guard(depth, kMaxDepth + 1, "datasets");
  run.CheckAlive();
  if (++calls_ % kCallsBetweenClockReads == 0) CheckInterrupt();
  has_ended_ = !Advance(run, out);
  return !has_ended_;
}

bool Pull(Ref<Cursor>& cursor, RunEnvironment& run, Element& out) {
  if (cursor && cursor->Next(run, out)) return true;
  cursor = nullptr;
  return false;
}

Dataset::Dataset() = default;
Dataset::~Dataset() = default;
const char* Dataset::type_name() const { return kTypeName; }

void PublishDataset(KernelContext& ctx, int64_t cardinality, Dataset* dataset) {
  ctx.set_output(0, Tensor::OfObject(DType::kVariant, Ref<Object>::Adopt(dataset)));
  dataset->depth = DepthOfInputs(ctx) + 1;
  TFC_REQUIRE(dataset->depth <= kMaxDepth, "datasets nest more than ", kMaxDepth, " deep");
  dataset->cardinality = cardinality;
  dataset->types = {DType::kString};  // the readers of files have no attribute for it
  for (const char* attr : {"output_types", "Toutput_types"}) {
    if (ctx.node().op->FindAttr(attr)) dataset->types = ctx.attrs().GetTypes(attr);
  }
  if (!ctx.node().op->FindAttr("output_shapes")) return;
  for (const Shape& shape : ctx.attrs().GetShapes("output_shapes")) {
    if (shape.rank() > 0 && shape[0] >= 0) dataset->batch_size = shape[0];
  }
}

Tensor ListDataset(std::vector<DType> types, std::vector<Element> elements) {
  auto dataset = MakeRef<Listed>();
  dataset->types = std::move(types);
  dataset->cardinality = std::ssize(elements);
  if (elements.size() == 1 && !elements[0].empty() && elements[0][0].rank() > 0) {
    dataset->batch_size = elements[0][0].dim(0);
  }
  dataset->elements = std::move(elements);
  return Tensor::OfObject(DType::kVariant, std::move(dataset));
}

Ref<Dataset> InputDataset(const KernelContext& ctx, int index) {
  WithRank(ctx.input(index).shape(), 0, "a dataset");
  return Ref<Dataset>::Share(&ctx.object<Dataset>(index));
}

std::vector<Ref<Cursor>> BeginAll(const std::vector<Ref<Dataset>>& datasets) {
  std::vector<Ref<Cursor>> cursors;
  for (const Ref<Dataset>& dataset : datasets) cursors.push_back(dataset->Begin());
  return cursors;
}

Ref<Dataset> DatasetIn(const Element& results) {
  TFC_REQUIRE(
      results.size() == 1 && results[0].dtype() == DType::kVariant && results[0].rank() == 0,
      "the function must return one dataset");
  return Ref<Dataset>::Share(&results[0].object<Dataset>());
}

Element InputList(const KernelContext& ctx, std::string_view name) {
  const NodeSpec::Range range = ctx.node().InputRange(name);
  Element tensors;
  for (int i = range.begin; i < range.end; ++i) tensors.push_back(ctx.input(i));
  return tensors;
}

int64_t InputInt(const KernelContext& ctx, const char* name) {
  return InputNamed(ctx, name).ToInt(name);
}

int64_t InputPositive(const KernelContext& ctx, const char* name) {
  const int64_t value = InputInt(ctx, name);
  TFC_REQUIRE(value > 0, name, " must be greater than zero, but is ", value);
  return value;
}

bool InputFlag(const KernelContext& ctx, const char* name) {
  for (const ArgDef& input : ctx.node().op->inputs) {
    if (input.name == name) return InputNamed(ctx, name).scalar<bool>(name);
  }
  return false;
}

Element Joined(Element first, const Element& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

bool IsInterruption(const Error& error) {
  return error.code() == Code::kCancelled || error.code() == Code::kDeadlineExceeded;
}

Function::Function(Ref<FunctionInstance> instance, Element captures)
    : instance_(std::move(instance)), captures_(std::move(captures)) {}

Element Function::operator()(RunEnvironment& run, Element arguments) const {
  CheckInterrupt();  // A few calls of a slow function are a long wait.
  RunEnvironment step;
  step.cancellation = run.cancellation;
  step.deadline = run.deadline;
  Element results = instance_->Run(Joined(std::move(arguments), captures_), &step);
  for (Tensor& result : results) {
    if (result.device()) result = result.ToHost();
  }
  return results;
}

Functions::Functions(Body body) : body_(body) {}

void Functions::Compute(KernelContext& ctx) { body_(ctx, *this); }

Function Functions::Get(KernelContext& ctx, std::string_view attr, std::string_view captures) {
  const RunEnvironment& run = ctx.environment();
  const Lock lock(mutex_);
  if (source_.get() != run.functions) {
    source_ = Ref<FunctionSource>::Share(run.functions);
    instances_.clear();
  }
  for (const auto& [name, instance] : instances_) {
    if (name == attr) return {KeepConfined(ctx.node(), instance), InputList(ctx, captures)};
  }
  instances_.emplace_back(attr, run.Instantiate(ctx.attrs().GetFunction(attr)));
  return {KeepConfined(ctx.node(), instances_.back().second), InputList(ctx, captures)};
}

}  // namespace tfcore::data
