#include "python/monitoring.h"

#include "base/error.h"
#include "runtime/metrics.h"

namespace tfcore::python {
namespace {

using Kind = MetricSpec::Kind;

constexpr const char* kMetric = "tfcore.Metric";
constexpr const char* kCell = "tfcore.MetricCell";

template <typename T>
T& Unwrap(PyObject* capsule, const char* name) {
  void* pointer = PyCapsule_GetPointer(capsule, name);
  if (!pointer) throw PythonError();
  return *static_cast<T*>(pointer);
}

std::vector<std::string> StringsOf(PyObject* items) {
  std::vector<std::string> strings;
  for (PyObject* item : Items(items)) strings.emplace_back(BytesOf(item));
  return strings;
}

double RealOf(PyObject* number) {
  const double value = PyFloat_AsDouble(number);
  if (PyErr_Occurred()) throw PythonError();
  return value;
}

Owned NewReal(double value) { return Owned(PyFloat_FromDouble(value)); }

template <typename Range, typename Convert>
Owned ListOf(const Range& items, Convert convert) {
  Owned list(PyList_New(0));
  for (const auto& item : items) {
    AppendItem(list.get(), convert(item).get());
  }
  return list;
}

Owned ValueOf(const MetricCell& cell, Kind kind) {
  if (kind == Kind::kStringGauge) return NewStr(cell.text());
  if (kind == Kind::kBoolGauge) return Owned(PyBool_FromLong(cell.number() != 0));
  if (kind != Kind::kSampler) return Owned(PyLong_FromLongLong(cell.number()));
  const Histogram h = cell.histogram();
  return Owned(Py_BuildValue("dddddOO", h.min, h.max, h.count, h.sum, h.sum_squares,
                             ListOf(h.limits, NewReal).get(), ListOf(h.buckets, NewReal).get()));
}

PyObject* NewMetric(PyObject*, PyObject* arguments) {
  return Guarded([&] {
    int kind = 0;
    const char *name = nullptr, *description = nullptr;
    PyObject *labels = nullptr, *limits = nullptr;
    if (!PyArg_ParseTuple(arguments, "issOO", &kind, &name, &description, &labels, &limits)) {
      throw PythonError();
    }
    MetricSpec spec{static_cast<Kind>(kind), name, description, StringsOf(labels)};
    for (PyObject* limit : Items(limits)) spec.limits.push_back(RealOf(limit));
    return Owned(PyCapsule_New(Metric::Create(std::move(spec)).Leak(), kMetric, [](PyObject* self) {
      Ref<Metric>::Adopt(&Unwrap<Metric>(self, kMetric))->Unlist();
    }));
  });
}

// The caller keeps the metric for as long as it uses the cell.
PyObject* GetCell(PyObject*, PyObject* arguments) {
  return Guarded([&] {
    PyObject *metric = nullptr, *values = nullptr;
    if (!PyArg_ParseTuple(arguments, "OO", &metric, &values)) throw PythonError();
    MetricCell& cell = Unwrap<Metric>(metric, kMetric).Cell(StringsOf(values));
    return Owned(PyCapsule_New(&cell, kCell, nullptr));
  });
}

PyObject* ReadCell(PyObject*, PyObject* arguments) {
  return Guarded([&] {
    PyObject* cell = nullptr;
    int kind = 0;
    if (!PyArg_ParseTuple(arguments, "Oi", &cell, &kind)) throw PythonError();
    return ValueOf(Unwrap<MetricCell>(cell, kCell), static_cast<Kind>(kind));
  });
}

PyObject* UpdateCell(PyObject*, PyObject* arguments) {
  return Guarded([&] {
    PyObject *capsule = nullptr, *value = nullptr;
    int number = 0;
    if (!PyArg_ParseTuple(arguments, "OiO", &capsule, &number, &value)) throw PythonError();
    MetricCell& cell = Unwrap<MetricCell>(capsule, kCell);
    const auto kind = static_cast<Kind>(number);
    if (kind == Kind::kCounter) cell.Increment(IntOf(value));
    if (kind == Kind::kIntGauge || kind == Kind::kBoolGauge) cell.SetNumber(IntOf(value));
    if (kind == Kind::kStringGauge) cell.SetText(std::string(BytesOf(value)));
    if (kind == Kind::kSampler) cell.AddSample(RealOf(value));
    return Owned::Share(Py_None);
  });
}

Owned Describe(const Ref<Metric>& metric) {
  const MetricSpec& spec = metric->spec();
  const Owned cells = ListOf(metric->Cells(), [&](const auto& entry) {
    return Owned(PyTuple_Pack(2, ListOf(entry.first, NewStr).get(),
                              ValueOf(*entry.second, spec.kind).get()));
  });
  return Owned(Py_BuildValue("iOOOO", static_cast<int>(spec.kind), NewStr(spec.name).get(),
                             NewStr(spec.description).get(), ListOf(spec.labels, NewStr).get(),
                             cells.get()));
}

PyObject* ListMetrics(PyObject*, PyObject*) {
  return Guarded([&] {
    RuntimeMetrics::Get();  // so that those still at zero are listed too
    return ListOf(Metric::Listed(), Describe);
  });
}

PyMethodDef functions[] = {
    {"new_metric", NewMetric, METH_VARARGS},      {"metric_cell", GetCell, METH_VARARGS},
    {"read_metric_cell", ReadCell, METH_VARARGS}, {"update_metric_cell", UpdateCell, METH_VARARGS},
    {"list_metrics", ListMetrics, METH_NOARGS},   {},
};

}  // namespace

void BindMonitoring(PyObject* module) {
  if (PyModule_AddFunctions(module, functions) != 0) throw PythonError();
}

}  // namespace tfcore::python
