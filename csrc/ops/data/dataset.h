// A dataset is a value, held in a variant, from which any number of cursors can read the same
// sequence. A kernel makes one from a lambda that begins a pass:
//
//   SetDataset(ctx, cardinality, [=] {
//     return MakeCursor([cursor = input->Begin()](RunEnvironment& run, Element& out) mutable
//     {...});
//   });
#pragma once

#include "base/mutex.h"
#include "core/kernel.h"
#include "core/run_environment.h"

namespace tfcore::data {

using Element = std::vector<Tensor>;

inline constexpr int64_t kInfinite = -1;  // as a cardinality
inline constexpr int64_t kUnknown = -2;
inline constexpr int64_t kAutotune = -1;  // as a number of threads or a buffer's size

// One pass over a dataset, for one thread at a time.
class Cursor : public RefCounted {
 public:
  // Replaces `out`, or returns false at the end, and again if it is asked again. After a failure it
  // goes on with what follows the element that failed. Throws kCancelled if the run is to stop.
  bool Next(RunEnvironment& run, Element& out);

 protected:
  Cursor();
  ~Cursor() override;

 private:
  virtual bool Advance(RunEnvironment& run, Element& out) = 0;

  uint32_t calls_ = 0;
  bool has_ended_ = false;
};

// Next, for a cursor that may be null. It is dropped at its end, which frees files and threads.
bool Pull(Ref<Cursor>& cursor, RunEnvironment& run, Element& out);

template <typename Step>
Ref<Cursor> MakeCursor(Step step) {
  struct Stepper final : Cursor {
    explicit Stepper(Step given) : step(std::move(given)) {}
    bool Advance(RunEnvironment& run, Element& out) override { return step(run, out); }
    Step step;
  };
  return Ref<Cursor>::Adopt(new Stepper(std::move(step)));
}

class Dataset : public Object {
 public:
  static constexpr const char* kTypeName = "dataset";
  const char* type_name() const override;

  // Reads nothing yet.
  virtual Ref<Cursor> Begin() const = 0;

  std::vector<DType> types;
  int64_t cardinality = kUnknown;
  // The first dimension of every element, if that is declared.
  int64_t batch_size = kUnknownDim;
  int depth = 1;  // the longest chain of datasets that it is made of, with itself

 protected:
  Dataset();
  ~Dataset() override;
};

// Takes over `dataset`, whose types are those that the node declares, and makes it output 0.
void PublishDataset(KernelContext& ctx, int64_t cardinality, Dataset* dataset);

template <typename Beginner>
void SetDataset(KernelContext& ctx, int64_t cardinality, Beginner beginner) {
  struct Made final : Dataset {
    explicit Made(Beginner given) : beginner(std::move(given)) {}
    Ref<Cursor> Begin() const override { return beginner(); }
    const Beginner beginner;
  };
  PublishDataset(ctx, cardinality, new Made(std::move(beginner)));
}

// A variant that holds a dataset of these elements.
Tensor ListDataset(std::vector<DType> types, std::vector<Element> elements);

Ref<Dataset> InputDataset(const KernelContext& ctx, int index = 0);
std::vector<Ref<Cursor>> BeginAll(const std::vector<Ref<Dataset>>& datasets);
// What a function that makes a dataset returned.
Ref<Dataset> DatasetIn(const Element& results);
// Inputs by the name of their argument. The scalars are checked.
Element InputList(const KernelContext& ctx, std::string_view name);
int64_t InputInt(const KernelContext& ctx, const char* name);
int64_t InputPositive(const KernelContext& ctx, const char* name);
// False if the op has no such input.
bool InputFlag(const KernelContext& ctx, const char* name);

Element Joined(Element first, const Element& second);
// Whether the failure says that the whole run is to stop, rather than that an element is bad.
bool IsInterruption(const Error& error);

// A function of the library, with the values for its last parameters.
class Function {
 public:
  Function() = default;
  Function(Ref<FunctionInstance> instance, Element captures);

  explicit operator bool() const { return static_cast<bool>(instance_); }
  // Each call is a step of its own. The results are on the host.
  Element operator()(RunEnvironment& run, Element arguments) const;

 private:
  Ref<FunctionInstance> instance_;
  Element captures_;
};

// A kernel that keeps its compiled functions, since one inside `flat_map` runs for each element.
class Functions final : public Kernel {
 public:
  using Body = void (*)(KernelContext& ctx, Functions& functions);
  explicit Functions(Body body);

  void Compute(KernelContext& ctx) override;
  // The function that an attribute names, bound to the inputs of an argument.
  Function Get(KernelContext& ctx, std::string_view attr, std::string_view captures);

 private:
  const Body body_;
  Mutex mutex_;
  Ref<FunctionSource> source_;
  std::vector<std::pair<std::string_view, Ref<FunctionInstance>>> instances_;
};

template <Functions::Body kBody>
Kernel* WithFunctions(KernelSetup& /*setup*/) {
  return new Functions(kBody);
}

}  // namespace tfcore::data
