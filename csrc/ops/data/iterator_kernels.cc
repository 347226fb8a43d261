// Iterators, and the other ops that take elements out of a dataset.
#include "core/resources.h"
#include "ops/common/optional.h"
#include "ops/data/dataset.h"
#include "ops/data/monitor.h"

namespace tfcore {
namespace {

using namespace data;

void CheckElement(const Element& element, const std::vector<DType>& types,
                  const std::vector<Shape>& shapes) {
  TFC_REQUIRE(element.size() == types.size() && types.size() == shapes.size(), "an element has ",
              element.size(), " components, where ", types.size(), " were declared");
  for (size_t i = 0; i < element.size(); ++i) {
    TFC_REQUIRE(element[i].dtype() == types[i] && shapes[i].IsCompatibleWith(element[i].shape()),
                "component ", i, " of an element is ", element[i], ", where ", types[i], shapes[i],
                " was declared");
  }
}

void SetOutputs(KernelContext& ctx, Element element) {
  CheckElement(element, ctx.node().output_types, ctx.attrs().GetShapes("output_shapes"));
  for (int i = 0; i < ctx.num_outputs(); ++i) ctx.set_output(i, std::move(element[i]));
}

// Where iterators are filed under their string handles.
constexpr std::string_view kHandleContainer = "iterator string handles";

struct Iterator : Object {
  static constexpr const char* kTypeName = "iterator";

  explicit Iterator(const AttrMap& attrs)
      : types(attrs.GetTypes("output_types")), shapes(attrs.GetShapes("output_shapes")) {}

  const char* type_name() const override { return kTypeName; }

  // An empty list in the attributes fits any iterator.
  void CheckElements(const AttrMap& attrs) const {
    const Iterator wanted(attrs);
    TFC_REQUIRE(wanted.types.empty() || wanted.types == types, "the iterator yields ",
                StrJoin(types), ", not ", StrJoin(wanted.types));
    if (wanted.shapes.empty()) return;
    bool fits = wanted.shapes.size() == shapes.size();
    for (size_t i = 0; fits && i < shapes.size(); ++i) {
      fits = shapes[i].IsCompatibleWith(wanted.shapes[i]);
    }
    TFC_REQUIRE(fits, "the iterator yields shapes ", StrJoin(shapes), ", not ",
                StrJoin(wanted.shapes));
  }

  void Start(RunEnvironment& run, Ref<Dataset> dataset) {
    Ref<Cursor> fresh = dataset ? dataset->Begin() : nullptr;
    const Turn turn(*this, run);
    std::swap(cursor_, fresh);
    has_dataset_ = static_cast<bool>(dataset);
  }

  // Its dataset is made at the first Next, since those who feed the elements never need it.
  void StartLater(Ref<FunctionSource> functions, const FunctionName& factory) {
    functions_ = std::move(functions);
    factory_ = factory;
  }

  bool Next(RunEnvironment& run, Element& element) {
    const Turn turn(*this, run);
    if (!has_dataset_ && functions_) {
      cursor_ = DatasetIn(Function(functions_->Instantiate(factory_, {}), {})(run, {}))->Begin();
      has_dataset_ = true;
    }
    if (!has_dataset_) {
      Fail(Code::kFailedPrecondition,
           "the iterator has no dataset. Feed this node's outputs, as you would a "
           "placeholder's, or run the iterator's initializer first");
    }
    try {
      if (!Pull(cursor_, run, element)) return false;
    } catch (const Error& error) {
      // Callers would take this code for the end of the data.
      if (error.code() == Code::kOutOfRange) Fail(Code::kInvalidArgument, error.message());
      throw;
    }
    CheckElement(element, types, shapes);
    return true;
  }

  const std::vector<DType> types;
  const std::vector<Shape> shapes;

 private:
  // The right to use the cursor. Unlike a wait for a mutex, a wait for this can be cancelled.
  class Turn {
   public:
    Turn(Iterator& iterator, RunEnvironment& run) : iterator_(iterator) {
      const Monitor::Entry entry(iterator.monitor_);
      if (iterator.is_busy_ && iterator.busy_in_ != platform::ForkToken()) Monitor::FailAfterFork();
      while (iterator.is_busy_) iterator.monitor_.Wait(run);
      iterator.is_busy_ = true;
      iterator.busy_in_ = platform::ForkToken();
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      const Monitor::Entry entry(iterator_.monitor_);
      iterator_.is_busy_ = false;
      iterator_.monitor_.NotifyAll();
    }

   private:
    Iterator& iterator_;
  };

  Monitor monitor_;
  bool is_busy_ = false;
  uint64_t busy_in_ = 0;  // the process's fork token
  bool has_dataset_ = false;
  Ref<Cursor> cursor_;
  Ref<FunctionSource> functions_;
  FunctionName factory_;
};

void SetIterator(KernelContext& ctx, Ref<Object> iterator) {
  ObjectCast<Iterator>(iterator.get()).CheckElements(ctx.attrs());
  ctx.set_output(0, Tensor::OfObject(DType::kResource, std::move(iterator)));
}

void Handle(KernelContext& ctx) {
  SetIterator(ctx, ctx.SharedResource([&]() -> Ref<Object> {
    auto iterator = MakeRef<Iterator>(ctx.attrs());
    if (const AttrValue* factory = ctx.attrs().Find("dataset_factory")) {
      iterator->StartLater(Ref<FunctionSource>::Share(ctx.environment().functions),
                           factory->as_function());
    }
    return iterator;
  }));
}

void Anonymous(KernelContext& ctx) {
  SetIterator(ctx, MakeRef<Iterator>(ctx.attrs()));
  if (ctx.num_outputs() > 1) ctx.Allocate(1, {});
}

void MakeIterator(KernelContext& ctx) {
  const Ref<Dataset> dataset = InputDataset(ctx);
  auto& iterator = ctx.object<Iterator>(1);
  TFC_REQUIRE(dataset->types == iterator.types, "the dataset yields ", StrJoin(dataset->types),
              ", and the iterator ", StrJoin(iterator.types));
  iterator.Start(ctx.environment(), dataset);
}

void DeleteIterator(KernelContext& ctx) { ctx.object<Iterator>(0).Start(ctx.environment(), {}); }

void ToStringHandle(KernelContext& ctx) {
  auto& iterator = ctx.object<Iterator>(0);
  // The manager keeps the iterator alive, so no other can take its address.
  const std::string handle = StrCat("iterator ", reinterpret_cast<uintptr_t>(&iterator));
  ctx.resources().FindOrCreate(kHandleContainer, handle,
                               [&] { return Ref<Object>::Share(&iterator); });
  ctx.set_output(0, Tensor::String(handle));
}

void FromStringHandle(KernelContext& ctx) {
  const std::string_view handle = ctx.input(0).scalar<TString>("string_handle");
  SetIterator(ctx, ctx.resources().FindOrCreate(kHandleContainer, handle, []() -> Ref<Object> {
    Fail(Code::kInvalidArgument, "string_handle does not come from IteratorToStringHandle");
  }));
}

void GetNext(KernelContext& ctx) {
  Element element;
  if (!ctx.object<Iterator>(0).Next(ctx.environment(), element)) {
    Fail(Code::kOutOfRange, "End of sequence");
  }
  SetOutputs(ctx, std::move(element));
}

void GetNextAsOptional(KernelContext& ctx) {
  auto optional = MakeRef<Optional>();
  if (!ctx.object<Iterator>(0).Next(ctx.environment(), optional->components)) {
    optional->components.clear();
  }
  ctx.set_output(0, Tensor::OfObject(DType::kVariant, std::move(optional)));
}

void Cardinality(KernelContext& ctx) {
  ctx.set_output(0, Tensor::Scalar(InputDataset(ctx)->cardinality));
}

void ToSingleElement(KernelContext& ctx) {
  const Ref<Cursor> cursor = InputDataset(ctx)->Begin();
  Element element;
  Element another;
  TFC_REQUIRE(cursor->Next(ctx.environment(), element), "Dataset was empty.");
  TFC_REQUIRE(!cursor->Next(ctx.environment(), another), "Dataset had more than one element.");
  SetOutputs(ctx, std::move(element));
}

void Reduce(KernelContext& ctx, Functions& functions) {
  const Function function = functions.Get(ctx, "f", "other_arguments");
  const Ref<Cursor> cursor = InputDataset(ctx)->Begin();
  Element state = InputList(ctx, "initial_state");
  for (Element element; cursor->Next(ctx.environment(), element);) {
    state = function(ctx.environment(), Joined(std::move(state), element));
  }
  SetOutputs(ctx, std::move(state));
}

}  // namespace

TFC_KERNELS(data, iterator) {
  TFC_KERNEL(Iterator, Handle);
  TFC_KERNEL(IteratorV2, Handle);
  TFC_KERNEL(OneShotIterator, Handle);
  TFC_KERNEL(IteratorToStringHandle, ToStringHandle);
  TFC_KERNEL(IteratorFromStringHandle, FromStringHandle);
  TFC_KERNEL(IteratorFromStringHandleV2, FromStringHandle);
  TFC_KERNEL(IteratorGetNext, GetNext);
  TFC_KERNEL(IteratorGetNextSync, GetNext);
  TFC_KERNEL(IteratorGetNextAsOptional, GetNextAsOptional);
  TFC_KERNEL(AnonymousIterator, Anonymous);
  TFC_KERNEL(AnonymousIteratorV2, Anonymous);
  TFC_KERNEL(AnonymousIteratorV3, Anonymous);
  TFC_KERNEL(MakeIterator, MakeIterator);
  TFC_KERNEL(DeleteIterator, DeleteIterator);
  TFC_KERNEL(DatasetCardinality, Cardinality);
  TFC_KERNEL(DatasetToSingleElement, ToSingleElement);
  TFC_KERNEL(ReduceDataset, WithFunctions<Reduce>);
}

}  // namespace tfcore
