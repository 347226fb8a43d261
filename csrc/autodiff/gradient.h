// Writing gradients. A file ops/FAMILY/TOPIC_gradients.cc holds:
//
//   TFC_GRADIENTS(FAMILY, TOPIC) {
//     rules.Pointwise("Sin", kInputs, [](Val x, Val) { return Op("Cos", x); });
//     rules.Add("Reshape Squeeze", kShapes, [](Grad& g, int) { return LikeInput(g.dy(), g.x()); });
//   }
//
// A rule is made of ordinary ops, so it can be differentiated in turn. That gives higher orders and
// forward mode. For complex numbers it applies the conjugate transpose of the derivative.
#pragma once

#include "base/function_ref.h"
#include "core/builder.h"

namespace tfcore {

inline constexpr TypeSet kInexactTypes = kHalfTypes | kFloatTypes | kComplexTypes;
// The gradient for a variable's handle is like its value, and that for a list is a list.
inline constexpr TypeSet kDifferentiableTypes = kInexactTypes | kObjectTypes;

// With `indices`, `values` holds just those rows of a tensor of `dense_shape`, and the rest is
// zero.
struct InputGradient {
  Val Dense() const;

  Val values;  // unset if nothing flows to the input
  Val indices;
  Val dense_shape;
};

// One node, as its rule sees it.
class Grad {
 public:
  // An output that no gradient reaches has an unset one.
  Grad(const NodeSpec& node, Vals inputs, Val first_output, Vals output_gradients,
       std::vector<bool> wanted);
  ~Grad();

  const NodeSpec& node() const { return node_; }
  const AttrMap& attrs() const { return node_.attrs; }
  bool Is(std::string_view op) const;
  bool flag(const char* attr) const;  // false if the node has no such attribute
  int number(const char* attr) const;
  bool Has(const char* attr, const char* text) const;
  int num_inputs() const { return static_cast<int>(inputs_.size()); }
  int num_outputs() const { return static_cast<int>(output_gradients_.size()); }

  Val x(int input = 0) const;  // a negative position counts from the end
  Val y(int output = 0) const { return first_output_[output]; }
  bool has_dy(int output) const { return static_cast<bool>(output_gradients_[output]); }
  Val dy(int output = 0);  // zeros if there is none
  Vals dys();
  bool wants(int input) const { return wanted_[input]; }

  // Applies an op that takes this node's attributes where it has the same ones.
  Val Op(const char* op, std::initializer_list<Val> inputs, NamedAttrs attrs = {}) const;
  // Applies the node's own op to other inputs.
  Val Again(std::initializer_list<Val> inputs, NamedAttrs attrs = {}) const;

  void set(int input, Val gradient);
  void set_rows(int input, Val values, Val indices, Val dense_shape);
  const std::vector<InputGradient>& results() const { return results_; }

  // Sets all gradients by differentiating a formula for the outputs, in terms of x().
  void Through(FunctionRef<Vals(Grad& g)> formula);

 private:
  const NodeSpec& node_;
  Vals inputs_;
  Val first_output_;
  Vals output_gradients_;
  std::vector<bool> wanted_;
  std::vector<InputGradient> results_;
};

// Which floating-point values of the node a rule reads. A tape keeps only the shapes of the others.
enum Reads : uint8_t { kShapes = 0, kInputs = 1, kOutputs = 2, kAll = 3 };

struct GradientRule {
  enum class Kind : uint8_t {
    kRule,
    kNone,      // nothing flows through the op
    kRefused,   // asking is an error
    kFrontEnd,  // the op calls functions, which Python differentiates
  };
  // Throws kNotFound unless the kind is kRule or kNone.
  void Run(Grad& g) const;

  Kind kind = Kind::kRule;
  Reads reads = kShapes;
  bool broadcasts = false;
  const char* reason = "";
  void (*whole)(Grad& g) = nullptr;
  Val (*per_input)(Grad& g, int input) = nullptr;
  Val (*derivative)(Val x, Val y) = nullptr;
  Vals (*formula)(Grad& g) = nullptr;
};

// Filled on first use. Each `ops` argument lists names with spaces between them.
class GradientRegistry {
 public:
  // Null if the op has neither a rule nor a mark, unless its schema leaves nothing to
  // differentiate.
  static const GradientRule* Find(const OpDef& op);
  static const GradientRule& Get(const OpDef& op);  // throws kNotFound

  void Add(const char* ops, Reads reads, void (*rule)(Grad& g));
  // The rule is called for each wanted input, and returns an unset value if there is no gradient.
  void Add(const char* ops, Reads reads, Val (*rule)(Grad& g, int input));
  // The same, and the result is summed over the axes along which the input was broadcast.
  void Broadcasting(const char* ops, Reads reads, Val (*rule)(Grad& g, int input));
  // For y = f(x), element by element: gives f'(x).
  void Pointwise(const char* ops, Reads reads, Val (*derivative)(Val x, Val y));
  // See Grad::Through.
  void Formula(const char* ops, Vals (*formula)(Grad& g));
  // For ops that only copy elements of their inputs, or write zeros. The op is run again on the
  // elements' positions, which tells where each gradient goes. Slower than a rule of its own.
  void Moves(const char* ops);

  void None(const char* ops);
  void Refuse(const char* ops, const char* reason);
  void InFrontEnd(const char* ops);
  // The mark for all ops of a family that have no other.
  void NoneInFamily(const char* family);

 private:
  struct State;
  void Register(const char* ops, const GradientRule& rule);

  State* state_ = nullptr;
};

#define TFC_GRADIENTS(family, topic) \
  void RegisterGradients_##family##_##topic(::tfcore::GradientRegistry& rules)

// The build generates its body.
void RegisterBuiltinGradients(GradientRegistry& rules);

// What many rules need.
Val LikeInput(Val gradient, Val x);  // reshaped
Val SumTo(Val gradient, Val x);      // summed over the axes along which x was broadcast
// The rows of `values`, added up by index into `count` rows. A negative index drops its row.
Val AddRows(Val values, Val indices, Val count);
// For each element, the product of the others along the last axis.
Val ProductsOfOthers(Val x);
Val AddAll(const Vals& terms);  // unset if there are none
void TraceMoves(Grad& g);       // the rule of GradientRegistry::Moves
// For an op that gathers from input 0, a tensor or a variable, by the indices in input 1.
void GatherGradient(Grad& g, Val axis);
void GatherNdGradient(Grad& g);

}  // namespace tfcore
