// Computations written once, which either run at once or become graph nodes. The functions here act
// on the thread's current Builder.
//
// Values and attributes are plain data and every call is out of line, so that code written with
// them compiles quickly and to little.
#pragma once

#include <vector>

#include "core/op_def.h"

namespace tfcore {

// A tensor of the current builder. The outputs of one op have consecutive ids.
struct Val {
  explicit operator bool() const { return id >= 0; }
  // On an op's first output: another of its outputs.
  Val operator[](int output) const { return {id + output}; }

  DType dtype() const;
  Shape shape() const;  // as far as it is known
  int rank() const;     // throws if it is unknown

  int id = -1;
};
using Vals = std::vector<Val>;

class Builder {
 public:
  // Makes a builder the thread's current one while it lives.
  class Scope {
   public:
    explicit Scope(Builder& builder);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Builder* outer_;
  };
  static Builder& Current();

  // `attrs` has all that follows from the inputs. Returns the first output.
  virtual Val Apply(const OpDef& op, AttrMap attrs, std::span<const Val> inputs) = 0;
  virtual Val Constant(Tensor value) = 0;
  virtual DType TypeOf(Val value) = 0;
  virtual Shape ShapeOf(Val value) = 0;
  // Invalid unless it is known already.
  virtual Tensor ValueOf(Val value) = 0;

 protected:
  virtual ~Builder();
};

// It borrows what it is given, so it must not outlive the full expression.
class NamedAttr {
 public:
  NamedAttr(const char* name, bool value) : name_(name), kind_(Kind::kBool), number_(value) {}
  NamedAttr(const char* name, int value) : name_(name), kind_(Kind::kInt), number_(value) {}
  NamedAttr(const char* name, DType value)
      : name_(name), kind_(Kind::kType), number_(static_cast<int>(value)) {}
  NamedAttr(const char* name, const char* value)
      : name_(name), kind_(Kind::kString), pointer_(value) {}
  NamedAttr(const char* name, const AttrValue& value) : name_(name), pointer_(&value) {}

  void AddTo(AttrMap& attrs) const;

 private:
  using Kind = AttrValue::Kind;
  const char* name_;
  Kind kind_ = Kind::kNone;
  int number_ = 0;
  const void* pointer_ = nullptr;
};
using NamedAttrs = std::initializer_list<NamedAttr>;

// Applies an op to a flat list of inputs, which its list arguments share equally. Attributes that
// neither the inputs nor `attrs` settle are taken from `inherited`, if it has them.
Val Op(std::string_view op, std::span<const Val> inputs, NamedAttrs attrs = {},
       const AttrMap* inherited = nullptr);
Val Op(const char* op, std::initializer_list<Val> inputs, NamedAttrs attrs = {});
Val Op(const char* op, Val input);

Val Scalar(double value, DType dtype);
Val Int(int64_t value);  // int32, like all shapes and axes here
Val Ints(std::initializer_list<int64_t> values);
Val Ints(std::span<const int64_t> values);

// An operand: a value, or a number that takes the other operand's dtype.
struct Term {
  Term(Val value) : value(value) {}
  Term(double number) : number(number) {}

  Val value;
  double number = 0;
};
Val Binary(const char* op, Term a, Term b);
Val operator+(Term a, Term b);
Val operator-(Term a, Term b);
Val operator*(Term a, Term b);
Val operator/(Term a, Term b);  // rounds integers down
Val operator%(Term a, Term b);
Val operator<(Term a, Term b);
Val operator<=(Term a, Term b);
Val operator>(Term a, Term b);
Val operator>=(Term a, Term b);
Val operator&(Val a, Val b);
Val operator-(Val a);
Val Equal(Term a, Term b);
Val Where(Val condition, Term a, Term b);

// These add no op where there is nothing to do.
Val Cast(Val x, DType dtype);
Val Conj(Val x);
Val RealPart(Val x);

// Shapes, which are constants wherever they are known.
Val ShapeOf(Val x);
Val RankOf(Val x);
Val SizeOf(Val x);
Val Dim(Val x, int axis);
Val Dims(Val x, int from, int to = kMaxRank);  // with Python's rules for the bounds
// x[from:to] and x[index], on axis 0.
Val Part(Val x, int from, int to = kMaxRank);
Val At(Val x, int index);
// An int32 vector of these integer scalars and vectors.
Val Join(std::initializer_list<Term> parts);
Val Iota(Term count);
// Throws unless the integers are known. `what` names them in the message.
std::vector<int64_t> KnownInts(Val x, const char* what);

Val Fill(Val shape, double value, DType dtype);
Val ZerosLike(Val x);
Val Reshape(Val x, Val shape);
Val Expand(Val x, int axis);
Val BroadcastTo(Val x, Val shape);
Val Transpose(Val x, std::span<const int64_t> permutation);
Val Concat(std::initializer_list<Val> parts, int axis);
Val Gather(Val x, Val indices, int axis = 0);  // a negative index is an error
Val Sum(Val x, Val axes, bool keep_dims = false);
Val Sum(Val x, int axis, bool keep_dims = false);
// The product of batches of matrices, each conjugated and transposed if so asked.
Val MatMul(Val a, Val b, bool adjoint_a = false, bool adjoint_b = false);

}  // namespace tfcore
