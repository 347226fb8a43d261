#include "runtime/scalar_ops.h"

#include "core/kernel.h"

namespace tfcore {

ScalarOp ScalarOpOf(const NodeSpec& node) {
  using enum ScalarOp;
  constexpr std::pair<std::string_view, ScalarOp> kOps[] = {
      {"Add", kAdd},         {"AddV2", kAdd},
      {"Sub", kSub},         {"Mul", kMul},
      {"Less", kLess},       {"LessEqual", kLessEqual},
      {"Greater", kGreater}, {"GreaterEqual", kGreaterEqual},
      {"Equal", kEqual},     {"NotEqual", kNotEqual},
      {"LogicalAnd", kAnd},  {"LogicalOr", kOr}};
  if (node.input_types.size() != 2 || !(kIndexTypes | DType::kBool).Has(node.input_types[0])) {
    return kNone;
  }
  for (const auto& [name, op] : kOps) {
    if (name != node.op->name) continue;
    const KernelDef* kernel = KernelRegistry::Global().Find(node, "CPU");
    return kernel && !kernel->factory_with_data ? op : kNone;
  }
  return kNone;
}

}  // namespace tfcore
