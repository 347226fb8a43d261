// The module `tfcore._core`: its entry point, the op registries and eager execution.
#include "base/thread_pool.h"
#include "capi/plugin.h"
#include "core/codec.h"
#include "core/op_registry.h"
#include "python/backward.h"
#include "python/bindings.h"
#include "python/callbacks.h"
#include "python/devices.h"
#include "python/dispatch.h"
#include "python/exchange.h"
#include "python/gradients.h"
#include "python/known_calls.h"
#include "python/monitoring.h"
#include "python/operators.h"
#include "python/recording.h"
#include "python/step.h"
#include "runtime/eager.h"
#include "simd/isa.h"

namespace tfcore::python {
namespace {

py::list DescribeArgs(const std::vector<ArgDef>& args) {
  py::list described;
  for (const ArgDef& arg : args) {
    described.append(py::make_tuple(arg.name, arg.type, arg.type_attr, arg.number_attr,
                                    arg.type_list_attr, arg.is_ref));
  }
  return described;
}

py::list DescribeKernels(const std::string& op) {
  py::list described;
  for (const KernelDef* kernel : KernelRegistry::Global().KernelsOf(op)) {
    py::dict types;
    for (const KernelDef::Constraint& constraint : kernel->constraints) {
      const py::str attr(constraint.attr);
      if (!types.contains(attr)) types[attr] = py::list();
      py::list numbers = types[attr];
      for (int number = 1; number < kNumDTypes; ++number) {
        if (constraint.types.Has(static_cast<DType>(number))) numbers.append(number);
      }
    }
    described.append(py::make_tuple(kernel->device, types));
  }
  return described;
}

// Raises nothing, so that a trial process can do without the rest of the package.
py::tuple TryToLoadPlugin(const std::string& path, const std::string& original) {
  PluginReport report;
  try {
    const WithoutGil released;
    report = LoadPlugin(path, {.name = original});
  } catch (const Error& error) {
    return py::make_tuple(static_cast<int>(error.code()), py::bytes(error.message()));
  }
  std::string lines;
  for (const PluginReport::Item& item : report.provides) {
    lines += StrCat(item.kind, ' ', item.name, '\0');
  }
  return py::make_tuple(0, py::bytes(lines));
}

void BindOps(py::module_& module) {
  module.def("op_names", [] { return OpRegistry::Global().Names(); });
  module.def("op_schema", [](const std::string& name) -> py::object {
    const OpDef* op = OpRegistry::Global().Find(name);
    return op ? py::object(DescribeOp(*op)) : py::none();
  });
  module.def("op_def", [](const std::string& name) {
    return py::bytes(EncodeOpDef(OpRegistry::Global().Get(name)));
  });
  module.def("op_family",
             [](const std::string& name) { return OpRegistry::Global().Get(name).family; });
  module.def("op_kernels", DescribeKernels);

  RefClass<PreparedOp>(module, "PreparedOp")
      .def(py::init([](const std::string& op, AttrMap attrs) {
        return new PreparedOp(OpRegistry::Global().Get(op), std::move(attrs));
      }))
      .def("address", [](const PreparedOp& op) { return py::capsule(&op, kPreparedOpCapsule); })
      .def(
          "run",
          [](const PreparedOp& op, const std::vector<Tensor>& inputs) { return op.Run(inputs); },
          ReleaseGil());
  module.def("load_plugin", TryToLoadPlugin);
  module.def("shadowed_function", [](const std::string& name) {
    return reinterpret_cast<uintptr_t>(ShadowedFunction(name.c_str()));
  });
  module.def("divert_operators", DivertOperators);
  module.def("isa_name", simd::ActiveIsaName);
  module.def("num_threads", NumThreads);
  module.def("set_num_threads", SetNumThreads, ReleaseGil());
}

void TranslateException(std::exception_ptr exception) {
  try {
    if (exception) std::rethrow_exception(std::move(exception));
  } catch (const PythonError&) {
    SetPythonError();
  } catch (const Error&) {
    SetPythonError();
  } catch (const std::bad_alloc&) {
    SetPythonError();
  }
}

}  // namespace

py::tuple DescribeOp(const OpDef& op) {
  py::list attrs;
  for (const AttrDef& attr : op.attrs) {
    attrs.append(py::make_tuple(attr.name, ToString(attr.kind), attr.is_list, attr.default_value,
                                AttrValue::List(attr.allowed)));
  }
  return py::make_tuple(DescribeArgs(op.inputs), DescribeArgs(op.outputs), attrs, op.is_stateful);
}

}  // namespace tfcore::python

PYBIND11_MODULE(_core, module) {
  using namespace tfcore::python;
  py::register_local_exception_translator(TranslateException);
  BindTensor(module.ptr());
  BindGradients(module.ptr());
  BindStep(module.ptr());
  BindRecording(module.ptr());
  BindBackward(module.ptr());
  BindDispatch(module.ptr());
  BindExchange(module.ptr());
  BindKnownCalls(module.ptr());
  BindMonitoring(module.ptr());
  BindOps(module);
  BindGraph(module);
  BindFormats(module);
  BindDevices(module.ptr());
  BindCallbacks(module.ptr());
  BindFiles(module.ptr());
}
