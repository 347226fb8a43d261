#include "core/builder.h"

#include <algorithm>

#include "core/convert.h"
#include "core/op_registry.h"

namespace tfcore {
namespace {

thread_local Builder* current = nullptr;

bool IsList(const ArgDef& arg) { return !arg.number_attr.empty() || !arg.type_list_attr.empty(); }

std::vector<std::vector<DType>> ArgumentTypes(const OpDef& op, std::span<const Val> inputs) {
  const int64_t lists = std::ranges::count_if(op.inputs, IsList);
  const int64_t listed = std::ssize(inputs) - (std::ssize(op.inputs) - lists);
  if (listed < 0 || (lists == 0 ? listed : listed % lists) != 0) {
    Fail(Code::kInternal, op.name, " cannot take ", inputs.size(), " inputs");
  }
  std::vector<std::vector<DType>> types(op.inputs.size());
  size_t next = 0;
  for (size_t i = 0; i < types.size(); ++i) {
    const int64_t count = IsList(op.inputs[i]) && lists > 0 ? listed / lists : 1;
    for (int64_t k = 0; k < count; ++k) types[i].push_back(inputs[next++].dtype());
  }
  return types;
}

Val ValueLike(Term term, Term other) {
  if (term.value) return term.value;
  return Scalar(term.number, other.value ? other.value.dtype() : DType::kInt32);
}

}  // namespace

Builder::Scope::Scope(Builder& builder) : outer_(std::exchange(current, &builder)) {}
Builder::Scope::~Scope() { current = outer_; }
Builder::~Builder() = default;

Builder& Builder::Current() {
  if (!current) Fail(Code::kInternal, "no builder is current");
  return *current;
}

DType Val::dtype() const {
  if (id < 0) Fail(Code::kInternal, "a value that was never set is used");
  return Builder::Current().TypeOf(*this);
}

Shape Val::shape() const { return Builder::Current().ShapeOf(*this); }

int Val::rank() const {
  const int rank = shape().rank();
  TFC_REQUIRE(rank >= 0, "the rank of a tensor must be known; give it one with set_shape");
  return rank;
}

void NamedAttr::AddTo(AttrMap& attrs) const {
  switch (kind_) {
    case Kind::kBool:
      return attrs.Set(name_, number_ != 0);
    case Kind::kInt:
      return attrs.Set(name_, number_);
    case Kind::kType:
      return attrs.Set(name_, static_cast<DType>(number_));
    case Kind::kString:
      return attrs.Set(name_, static_cast<const char*>(pointer_));
    default:
      return attrs.Set(name_, *static_cast<const AttrValue*>(pointer_));
  }
}

Val Op(std::string_view op, std::span<const Val> inputs, NamedAttrs attrs,
       const AttrMap* inherited) {
  const OpDef& schema = OpRegistry::Global().Get(op);
  AttrMap settled;
  for (const NamedAttr& attr : attrs) attr.AddTo(settled);
  InferAttrs(schema, ArgumentTypes(schema, inputs), settled);
  for (const AttrDef& attr : schema.attrs) {
    const AttrValue* value = inherited ? inherited->Find(attr.name) : nullptr;
    if (value && !settled.Has(attr.name)) settled.Set(attr.name, *value);
  }
  return Builder::Current().Apply(schema, std::move(settled), inputs);
}

Val Op(const char* op, std::initializer_list<Val> inputs, NamedAttrs attrs) {
  return Op(std::string_view(op), std::span(inputs), attrs);
}

Val Op(const char* op, Val input) { return Op(std::string_view(op), std::span(&input, 1)); }

Val Scalar(double value, DType dtype) {
  return Builder::Current().Constant(Convert(Tensor::Scalar(value), dtype));
}

Val Int(int64_t value) {
  return Builder::Current().Constant(Tensor::FromInts(DType::kInt32, {&value, 1}, {}));
}

Val Ints(std::initializer_list<int64_t> values) { return Ints(std::span(values)); }

Val Ints(std::span<const int64_t> values) {
  return Builder::Current().Constant(Tensor::FromInts(DType::kInt32, values));
}

Val Binary(const char* op, Term a, Term b) { return Op(op, {ValueLike(a, b), ValueLike(b, a)}); }
Val operator+(Term a, Term b) { return Binary("AddV2", a, b); }
Val operator-(Term a, Term b) { return Binary("Sub", a, b); }
Val operator*(Term a, Term b) { return Binary("Mul", a, b); }
Val operator%(Term a, Term b) { return Binary("FloorMod", a, b); }
Val operator<(Term a, Term b) { return Binary("Less", a, b); }
Val operator<=(Term a, Term b) { return Binary("LessEqual", a, b); }
Val operator>(Term a, Term b) { return Binary("Greater", a, b); }
Val operator>=(Term a, Term b) { return Binary("GreaterEqual", a, b); }
Val operator&(Val a, Val b) { return Binary("LogicalAnd", a, b); }
Val operator-(Val a) { return Op("Neg", a); }
Val Equal(Term a, Term b) { return Binary("Equal", a, b); }

Val operator/(Term a, Term b) {
  const DType dtype = (a.value ? a.value : b.value).dtype();
  return Binary(kIntegerTypes.Has(dtype) ? "FloorDiv" : "RealDiv", a, b);
}

Val Where(Val condition, Term a, Term b) {
  return Op("SelectV2", {condition, ValueLike(a, b), ValueLike(b, a)});
}

Val Cast(Val x, DType dtype) { return x.dtype() == dtype ? x : Op("Cast", {x}, {{"DstT", dtype}}); }

Val Conj(Val x) { return kComplexTypes.Has(x.dtype()) ? Op("Conj", x) : x; }

Val RealPart(Val x) {
  if (!kComplexTypes.Has(x.dtype())) return x;
  const DType real = x.dtype() == DType::kComplex64 ? DType::kFloat32 : DType::kFloat64;
  return Op("Real", {x}, {{"Tout", real}});
}

Val ShapeOf(Val x) {
  if (x.dtype() == DType::kResource) return Op("VariableShape", x);
  const Shape shape = x.shape();
  return shape.is_fully_known() ? Ints(shape.dims()) : Op("Shape", x);
}

Val RankOf(Val x) {
  const Shape shape = x.shape();
  return shape.has_rank() ? Int(shape.rank()) : Op("Rank", x);
}

Val SizeOf(Val x) {
  const Shape shape = x.shape();
  return shape.is_fully_known() ? Int(shape.num_elements()) : Op("Size", x);
}

Val Dim(Val x, int axis) {
  const int64_t dim = x.shape().dim(axis);
  return dim >= 0 ? Int(dim) : At(ShapeOf(x), axis);
}

Val Dims(Val x, int from, int to) {
  const Shape shape = x.shape();
  if (shape.has_rank()) {
    const Shape part = shape.Slice(from, to);
    if (part.is_fully_known()) return Ints(part.dims());
  }
  return Part(ShapeOf(x), from, to);
}

Val Part(Val x, int from, int to) {
  return Op("StridedSlice", {x, Ints({from}), Ints({to}), Ints({1})},
            {{"end_mask", to == kMaxRank ? 1 : 0}});
}

Val At(Val x, int index) {
  return Op("StridedSlice", {x, Ints({index}), Ints({index + 1}), Ints({1})},
            {{"shrink_axis_mask", 1}});
}

Val Join(std::initializer_list<Term> parts) {
  std::vector<int64_t> known;
  bool is_known = true;
  for (const Term& part : parts) {
    const Tensor value = part.value ? Builder::Current().ValueOf(part.value)
                                    : Tensor::Scalar(static_cast<int64_t>(part.number));
    is_known = is_known && value.valid();
    if (!is_known) break;
    for (int64_t item : value.ToHost().ToInts()) known.push_back(item);
  }
  if (is_known) return Ints(known);

  Vals inputs;
  for (const Term& part : parts) {
    const Val value =
        part.value ? Cast(part.value, DType::kInt32) : Ints({static_cast<int64_t>(part.number)});
    inputs.push_back(value.shape().rank() == 1 ? value : Reshape(value, Ints({-1})));
  }
  if (inputs.size() == 1) return inputs[0];
  inputs.push_back(Int(0));
  return Op("ConcatV2", inputs);
}

Val Iota(Term count) { return Op("Range", {Int(0), ValueLike(count, 0), Int(1)}); }

std::vector<int64_t> KnownInts(Val x, const char* what) {
  const Tensor value = Builder::Current().ValueOf(x);
  TFC_REQUIRE(value.valid(), what, " must be constant");
  return value.ToHost().ToInts();
}

Val Fill(Val shape, double value, DType dtype) { return Op("Fill", {shape, Scalar(value, dtype)}); }

Val ZerosLike(Val x) {
  return kNumberTypes.Has(x.dtype()) ? Fill(ShapeOf(x), 0, x.dtype()) : Op("ZerosLike", x);
}

Val Reshape(Val x, Val shape) { return Op("Reshape", {x, shape}); }
Val Expand(Val x, int axis) { return Op("ExpandDims", {x, Int(axis)}); }
Val BroadcastTo(Val x, Val shape) { return Op("BroadcastTo", {x, shape}); }

Val Transpose(Val x, std::span<const int64_t> permutation) {
  return std::ranges::is_sorted(permutation) ? x : Op("Transpose", {x, Ints(permutation)});
}

Val Concat(std::initializer_list<Val> parts, int axis) {
  Vals inputs(parts);
  inputs.push_back(Int(axis));
  return Op("ConcatV2", inputs);
}

Val Gather(Val x, Val indices, int axis) { return Op("GatherV2", {x, indices, Int(axis)}); }
Val Sum(Val x, Val axes, bool keep_dims) {
  return Op("Sum", {x, axes}, {{"keep_dims", keep_dims}});
}
Val Sum(Val x, int axis, bool keep_dims) { return Sum(x, Int(axis), keep_dims); }

Val MatMul(Val a, Val b, bool adjoint_a, bool adjoint_b) {
  return Op("BatchMatMulV2", {a, b}, {{"adj_x", adjoint_a}, {"adj_y", adjoint_b}});
}

}  // namespace tfcore
