#include "python/devices.h"

#include <algorithm>

#include "core/device_registry.h"
#include "core/variable.h"
#include "passes/placer.h"
#include "python/tensor_type.h"
#include "runtime/device_scope.h"
#include "runtime/profiler.h"

namespace tfcore::python {
namespace {

Owned None() { return Owned::Share(Py_None); }

// Accelerators go by their position among all of them, since names change with visibility.
Device& DeviceAt(PyObject* position) {
  const std::vector<Device*> devices = AllDevices();
  const int64_t index = IntOf(position);
  TFC_REQUIRE(index >= 0 && index < std::ssize(devices), "there is no such device");
  return *devices[index];
}

Owned ListDevices(PyObject*) {
  const std::vector<Device*> visible = VisibleDevices();
  Owned list(PyList_New(0));
  for (const Device* device : AllDevices()) {
    const bool is_visible = std::count(visible.begin(), visible.end(), device) > 0;
    const Owned entry(
        Py_BuildValue("siNN", device->type().c_str(), is_visible ? device->index() : -1,
                      NewStr(device->description()).Leak(), PyBool_FromLong(device->is_used())));
    AppendItem(list.get(), entry.get());
  }
  return list;
}

Owned SetVisible(PyObject* positions) {
  std::vector<Device*> devices;
  for (PyObject* position : Items(positions)) devices.push_back(&DeviceAt(position));
  SetVisibleDevices(devices);
  return None();
}

Owned MemoryOf(PyObject* position) {
  const MemoryUse use = DeviceAt(position).memory_use();
  return Owned(
      Py_BuildValue("LL", static_cast<long long>(use.current), static_cast<long long>(use.peak)));
}

Owned ResetPeak(PyObject* position) {
  DeviceAt(position).ResetPeakMemory();
  return None();
}

Owned LimitMemory(PyObject* arguments) {
  PyObject *position = nullptr, *bytes = nullptr;
  if (!PyArg_ParseTuple(arguments, "OO", &position, &bytes)) throw PythonError();
  DeviceAt(position).LimitMemory(IntOf(bytes));
  return None();
}

Owned SynchronizeDevices(PyObject*) {
  {
    const WithoutGil released;
    for (Device* device : AllDevices()) device->Synchronize();
  }
  return None();
}

Owned SetThreadDevice(PyObject* name) {
  CurrentPlacement().device = DeviceSpec::Parse(BytesOf(name));
  if (HasAbsences() && DefaultOptions()->allow_soft_placement)
    WarnIfAbsent(CurrentPlacement().device.type);
  return None();
}

Owned ExplainAbsence(PyObject* type) { return NewStr(WhyAbsent(BytesOf(type))); }

Owned ParseDevice(PyObject* name) {
  const DeviceSpec spec = DeviceSpec::Parse(BytesOf(name));
  return Owned(Py_BuildValue("siisi", spec.job.c_str(), spec.replica, spec.task, spec.type.c_str(),
                             spec.index));
}

// A variable's handle is on the host, but stands for a value that may not be.
Owned DeviceOf(PyObject* object) {
  const Tensor& tensor = TensorOf(object);
  const Variable* variable = VariableOf(tensor);
  const Device* device = variable ? variable->device() : tensor.device();
  return NewStr(device ? device->name() : kHostDeviceName);
}

Owned Place(PyObject* object) {
  const Tensor& constant = TensorOf(object);
  return WrapTensor(CopyTo(DeviceForNew(constant.dtype()), constant));
}

Owned HasDevices(PyObject*) { return Owned(PyBool_FromLong(HasAccelerators())); }

Owned SetConfig(PyObject* config_proto) {
  SetDefaultOptions(OptionsFromConfig(BytesOf(config_proto)));
  return None();
}

Owned SetCopyPolicy(PyObject* number) {
  SetDefaultCopyPolicy(static_cast<CopyPolicy>(IntOf(number)));
  return None();
}

Owned StartProfiling(PyObject* arguments) {
  int host_level = 0, with_plugins = 0;
  if (!PyArg_ParseTuple(arguments, "ip", &host_level, &with_plugins)) throw PythonError();
  StartProfile(host_level, with_plugins != 0);
  return None();
}

Owned StopProfiling(PyObject* host_name) { return NewBytes(StopProfile(BytesOf(host_name))); }

Owned AddSpan(PyObject* arguments) {
  PyObject *name = nullptr, *notes = nullptr;
  long long start = 0, end = 0;
  if (!PyArg_ParseTuple(arguments, "OLLO", &name, &start, &end, &notes)) throw PythonError();
  HostSpan span{std::string(BytesOf(name)), start, end};
  for (PyObject* note : Items(notes)) {
    const Items pair(note);
    TFC_REQUIRE(pair.size() == 2, "a note is a key and a value");
    span.notes.emplace_back(BytesOf(pair.begin()[0]), BytesOf(pair.begin()[1]));
  }
  RecordSpan(std::move(span));
  return None();
}

template <Owned (*kBody)(PyObject*)>
PyObject* Function(PyObject*, PyObject* argument) {
  return Guarded([&] { return kBody(argument); });
}

PyMethodDef functions[] = {
    {"has_accelerators", Function<HasDevices>, METH_NOARGS},
    {"list_accelerators", Function<ListDevices>, METH_NOARGS},
    {"set_visible_accelerators", Function<SetVisible>, METH_O},
    {"accelerator_memory", Function<MemoryOf>, METH_O},
    {"reset_accelerator_peak", Function<ResetPeak>, METH_O},
    {"limit_accelerator_memory", Function<LimitMemory>, METH_VARARGS},
    {"synchronize_devices", Function<SynchronizeDevices>, METH_NOARGS},
    {"set_thread_device", Function<SetThreadDevice>, METH_O},
    {"why_absent", Function<ExplainAbsence>, METH_O},
    {"parse_device", Function<ParseDevice>, METH_O},
    {"device_of", Function<DeviceOf>, METH_O},
    {"place_constant", Function<Place>, METH_O},
    {"set_default_config", Function<SetConfig>, METH_O},
    {"set_copy_policy", Function<SetCopyPolicy>, METH_O},
    {"start_profile", Function<StartProfiling>, METH_VARARGS},
    {"stop_profile", Function<StopProfiling>, METH_O},
    {"record_span", Function<AddSpan>, METH_VARARGS},
    {},
};

}  // namespace

void BindDevices(PyObject* module) {
  if (PyModule_AddFunctions(module, functions) != 0) throw PythonError();
}

}  // namespace tfcore::python
