// No op here attaches a dataset to an iterator: callers feed the outputs of IteratorGetNext.
#include "core/kernel.h"
#include "core/resources.h"

namespace tfcore {
namespace {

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

  const std::vector<DType> types;
  const std::vector<Shape> shapes;
};

void SetIterator(KernelContext& ctx, Ref<Object> iterator) {
  ObjectCast<Iterator>(iterator.get()).CheckElements(ctx.attrs());
  ctx.set_output(0, Tensor::OfObject(DType::kResource, std::move(iterator)));
}

void Handle(KernelContext& ctx) {
  SetIterator(ctx, ctx.SharedResource([&] { return Ref<Object>(MakeRef<Iterator>(ctx.attrs())); }));
}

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
  ctx.object<Iterator>(0);
  Fail(Code::kFailedPrecondition,
       "the iterator has no dataset. Feed this node's outputs, as you would a placeholder's");
}

}  // namespace

TFC_KERNELS(state, iterator) {
  TFC_KERNEL(Iterator, Handle);
  TFC_KERNEL(IteratorV2, Handle);
  TFC_KERNEL(OneShotIterator, Handle);
  TFC_KERNEL(IteratorToStringHandle, ToStringHandle);
  TFC_KERNEL(IteratorFromStringHandle, FromStringHandle);
  TFC_KERNEL(IteratorFromStringHandleV2, FromStringHandle);
  TFC_KERNEL(IteratorGetNext, GetNext);
  TFC_KERNEL(IteratorGetNextSync, GetNext);
}

}  // namespace tfcore
