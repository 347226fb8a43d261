// Writing kernels. A file ops/FAMILY/TOPIC_kernels.cc holds:
//
//   void Rank(KernelContext& ctx) { ctx.set_output(0, Tensor::Scalar(ctx.input(0).rank())); }
//   class LeakyRelu : public Kernel { ... };  // reads its attributes once
//
//   TFC_KERNELS(FAMILY, TOPIC) {
//     TFC_KERNEL(Rank, Rank);
//     TFC_KERNEL(LeakyRelu, Make<LeakyRelu>).Types("T", kFloatTypes).ViaFloat32("T");
//   }
//
// A kernel reports failure by throwing; the caller adds the node's name. Its inputs have the number
// and dtypes that the schema promises, and nothing else about them may be assumed.
//
// A `Ref(T)` input or output is a handle at run time: a scalar kResource tensor, of a Variable or
// of a V1 table. The executor reads the variable for any consumer that wants a plain value.
#pragma once

#include "base/function_ref.h"
#include "core/op_def.h"

namespace tfcore {

class ResourceManager;
class RunEnvironment;

class KernelContext {
 public:
  // Bit i of `expiring` is set if the caller has no further use for input i.
  KernelContext(const NodeSpec& node, Tensor* const* inputs, Tensor* outputs,
                ResourceManager& resources, uint64_t expiring = 0,
                RunEnvironment* environment = nullptr)
      : node_(node),
        inputs_(inputs),
        outputs_(outputs),
        resources_(resources),
        expiring_(expiring),
        environment_(environment) {}

  const NodeSpec& node() const { return node_; }
  const AttrMap& attrs() const { return node_.attrs; }
  ResourceManager& resources() const { return resources_; }
  // The step, the device and library functions: see core/run_environment.h.
  RunEnvironment& environment() const;
  // For passing the inputs on to another kernel.
  uint64_t expiring() const { return expiring_; }
  int num_inputs() const { return static_cast<int>(node_.input_types.size()); }
  int num_outputs() const { return static_cast<int>(node_.output_types.size()); }
  DType output_type(int index) const { return node_.output_types[index]; }

  const Tensor& input(int index) const { return *inputs_[index]; }
  // The input, moved out if the caller is done with it. Do not call input(index) afterwards.
  Tensor TakeInput(int index);
  // The resource or variant in a handle input.
  template <typename T>
  T& object(int index) const {
    return input(index).object<T>();
  }

  // Every output must be set. New ones have the dtype that the schema promises, and are in the
  // memory of the kernel's device.
  Tensor& Allocate(int index, Shape shape);
  // Allocate, or else share the buffer of one of the `candidates` that has the same size and that
  // nothing else uses. For kernels that read each element before they write that element.
  Tensor& ReuseOrAllocate(int index, Shape shape, std::initializer_list<int> candidates);
  void set_output(int index, Tensor value);
  Tensor& output(int index) { return outputs_[index]; }

  // Runs the op's shape function on the actual inputs, which checks them as far as it goes. It
  // spares a kernel a second copy of those rules, for about 100 ns.
  std::vector<Shape> InferShapes() const;

  // The resource that the node's `container`, `shared_name` and `use_node_name_sharing` attributes
  // name, made if need be. With no shared name it goes by the node's name, and with neither (as in
  // eager mode), or with kAnonymousName, each call makes a new one.
  Ref<Object> SharedResource(FunctionRef<Ref<Object>()> create) const;

 private:
  Device* DeviceOfOutput(int index) const;

  const NodeSpec& node_;
  Tensor* const* inputs_;
  Tensor* outputs_;
  ResourceManager& resources_;
  uint64_t expiring_;
  RunEnvironment* environment_;
};

// What a kernel's constructor sees. `node()` outlives the kernel; this does not.
class KernelSetup {
 public:
  // `constants` is empty, or has one entry for each input: its value if fixed, or else invalid.
  explicit KernelSetup(const NodeSpec& node, std::vector<Tensor> constants = {},
                       Device* device = nullptr);
  ~KernelSetup();

  const NodeSpec& node() const { return node_; }
  const AttrMap& attrs() const { return node_.attrs; }
  // Null for the host.
  Device* device() const { return device_; }

  // The input's value if it is the same on every run, or else null.
  const Tensor* constant(int index) const;
  // Promises that Compute never reads this constant input, say because the kernel has packed it.
  // The caller may then free it, and pass an invalid tensor in its place.
  void ReleaseConstant(int index);
  bool is_released(int index) const;

 private:
  const NodeSpec& node_;
  std::vector<Tensor> constants_;
  std::vector<int> released_;
  Device* device_;
};

class Kernel : public RefCounted {
 public:
  // Many threads may call this at once.
  virtual void Compute(KernelContext& ctx) = 0;

 protected:
  ~Kernel() override;
};

using KernelFunction = void (*)(KernelContext& ctx);
using KernelFactory = Kernel* (*)(KernelSetup& setup);

template <typename K>
Kernel* Make(KernelSetup& setup) {
  return new K(setup);
}

// A record of the kernel registry, the same for built-in kernels and those of plugins.
struct KernelDef {
  // Limits a type attribute, or the items of a list of types. One left alone may be anything.
  KernelDef& Types(std::string_view attr, TypeSet types);
  // Also accepts `narrow` for the attribute, with no code of the kernel's own: the kernel is built
  // for `wide`, and the tensors that the attribute types are converted on the way in and out.
  KernelDef& Widen(std::string_view attr, TypeSet narrow, DType wide);
  KernelDef& ViaFloat32(std::string_view attr) { return Widen(attr, kHalfTypes, DType::kFloat32); }

  struct Constraint {
    std::string attr;
    TypeSet types;
    DType widen_to = DType::kInvalid;
  };

  std::string op;
  std::string device = "CPU";  // a type; "DEFAULT" serves any accelerator that has no better
  std::string label;           // chosen by a node's `_kernel` attribute
  int priority = 0;            // among those that match, the highest wins, and then the latest
  std::vector<Constraint> constraints;
  // The input and output arguments that are in host memory although the kernel is on a device.
  std::vector<std::string> host_memory;
  // Exactly one of these three.
  KernelFunction function = nullptr;
  KernelFactory factory = nullptr;
  Kernel* (*factory_with_data)(KernelSetup& setup, void* data) = nullptr;
  void* data = nullptr;
};

// Safe to use from any thread. A KernelDef lives as long as the process.
class KernelRegistry {
 public:
  static KernelRegistry& Global();

  // For built-in kernels. The record may be edited until TFC_KERNELS returns.
  KernelDef& Add(const char* op, KernelFunction function);
  KernelDef& Add(const char* op, KernelFactory factory);
  // Says why this build lacks the kernels of an op, or of a whole family: "this build left it out".
  void ExplainMissingOp(std::string_view op, std::string reason);
  void ExplainMissingFamily(std::string_view family, std::string reason);
  // For plugins.
  void Register(KernelDef kernel);

  std::vector<const KernelDef*> KernelsOf(std::string_view op) const;
  // The best kernel for the node on a type of device, or null.
  const KernelDef* Find(const NodeSpec& node, std::string_view device_type) const;
  // Empty if a CPU kernel fits the node; otherwise a clause that says why none does.
  std::string WhyNoKernel(const NodeSpec& node) const;
  // For the device of `setup`. Throws kNotFound if none fits, and whatever the kernel's constructor
  // throws.
  Ref<Kernel> Create(KernelSetup& setup) const;

 private:
  KernelRegistry();
  struct State;
  State* state_;
};

#define TFC_KERNELS(family, topic) \
  void RegisterKernels_##family##_##topic([[maybe_unused]] ::tfcore::KernelRegistry& kernels)

// The build reads these lines to learn which file serves which op, so spell the op's name out:
// no loops or further macros around it. A model-sized build supplies TFC_KERNEL_SELECTED, and the
// kernels that it turns down are never referenced.
#ifndef TFC_KERNEL_SELECTED
#define TFC_KERNEL_SELECTED(op) true
#endif
#define TFC_KERNEL(op, ...) \
  if constexpr (TFC_KERNEL_SELECTED(op)) kernels.Add(#op, __VA_ARGS__)

}  // namespace tfcore
