// Calls to Python from a graph.
#include "core/op_registry.h"

namespace tfcore {

TFC_OPS(data, host) {
  const auto add = [&](std::string_view name) {
    OpBuilder& op = ops.Add(name).In("input: Tin").Out("output: Tout").Attr("token: string");
    if (name == "EagerPyFunc") op.Attr("is_async: bool = false");
    op.Attr("Tin: list(type) >= 0").Attr("Tout: list(type) >= 0").ShapeFn(shapes::Unknown);
    op.Stateful(name != "PyFuncStateless");
  };
  for (const char* name : {"PyFunc", "PyFuncStateless", "EagerPyFunc"}) add(name);
}

}  // namespace tfcore
