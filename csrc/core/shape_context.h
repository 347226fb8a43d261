// What a shape function sees. It checks what is known of the inputs, throwing kInvalidArgument on a
// contradiction, and sets what follows for the outputs, which start out unknown.
#pragma once

#include "core/op_def.h"

namespace tfcore {

// What a resource or variant tensor holds: a variable's value, or a list's elements.
struct HandleInfo {
  DType dtype = DType::kInvalid;  // kInvalid if nothing is known
  Shape shape = Shape::Unknown();
};

class ShapeContext {
 public:
  explicit ShapeContext(const NodeSpec& node);
  virtual ~ShapeContext();

  const NodeSpec& node() const { return node_; }
  const AttrMap& attrs() const { return node_.attrs; }
  int num_inputs() const { return static_cast<int>(node_.input_types.size()); }
  int num_outputs() const { return static_cast<int>(node_.output_types.size()); }

  virtual const Shape& input(int index) const = 0;
  // Null unless the input's value is known.
  virtual const Tensor* value(int index) const = 0;
  // The input's value read as a shape, with unknown parts where it is only partly known. A -1 in it
  // is an unknown dimension, and the scalar -1 an unknown rank.
  virtual Shape ValueAsShape(int index) const;
  virtual HandleInfo handle(int index) const;

  void set_output(int index, Shape shape);
  void set_handle(int index, HandleInfo info);
  std::vector<Shape>& outputs() { return outputs_; }
  const std::vector<HandleInfo>& handles() const { return handles_; }

 private:
  const NodeSpec& node_;
  std::vector<Shape> outputs_;
  std::vector<HandleInfo> handles_;  // empty until one is set
};

// Common shape functions.
namespace shapes {
void Unknown(ShapeContext& context);
void Scalars(ShapeContext& context);      // every output is a scalar
void Unchanged(ShapeContext& context);    // output 0 is like input 0, handle included
void Broadcasted(ShapeContext& context);  // output 0 is inputs 0 and 1 broadcast together
void Merged(ShapeContext& context);       // all inputs have one shape, and so has output 0
void FromAttr(ShapeContext& context);     // output 0 has the attribute `shape`
}  // namespace shapes

}  // namespace tfcore
