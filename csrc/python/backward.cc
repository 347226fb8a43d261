#include "python/backward.h"

#include <algorithm>
#include <vector>

#include "autodiff/gradient.h"
#include "python/dispatch.h"
#include "python/gradients.h"
#include "python/recording.h"
#include "python/step.h"
#include "python/tensor_type.h"

namespace tfcore::python {
namespace {

// More terms than this are added up at once, so that they do not pile up in memory.
constexpr Py_ssize_t kMostTerms = 4;

// The arguments of `_core.backpropagate`, which _core.pyi describes.
struct Request {
  PyObject *seeds, *sources, *tape;
  int is_last;
  PyObject *step_back, *add_gradients;
  PyTypeObject* slices_class;
};

bool Holds(const Owned& set, PyObject* item) {
  const int found = PySet_Contains(set.get(), item);
  if (found < 0) throw PythonError();
  return found != 0;
}

void Insert(const Owned& set, PyObject* item) {
  if (PySet_Add(set.get(), item) != 0) throw PythonError();
}

class Walk {
 public:
  explicit Walk(const Request& request) : request_(request) {}

  Owned Run() {
    const Items sources(request_.sources);
    for (PyObject* source : sources) Insert(asked_, source);
    std::vector<StepObject*> targets;
    for (PyObject* pair : Items(request_.seeds)) {
      PyObject *target = nullptr, *seed = nullptr;
      if (!PyArg_ParseTuple(pair, "OO", &target, &seed)) throw PythonError();
      targets.push_back(&StepOf(target));
      AppendItem(TermsOf(target).get(), seed);
    }
    const Owned plan = Plan(Reach(std::move(targets)));
    for (Py_ssize_t i = PyList_GET_SIZE(plan.get()); i > 0; i -= 2) {
      if (PyErr_CheckSignals() != 0) throw PythonError();
      StepObject& step = AsStep(PyList_GET_ITEM(plan.get(), i - 2));
      Cross(step, PyList_GET_ITEM(plan.get(), i - 1));
      if (request_.is_last) step.Unmark(request_.tape);
    }
    Owned results(PyList_New(0));
    for (PyObject* source : sources) AppendItem(results.get(), Total(source).get());
    return results;
  }

 private:
  // The steps that the targets depend on, oldest first.
  std::vector<StepObject*> Reach(std::vector<StepObject*> pending) {
    std::vector<StepObject*> steps;
    while (!pending.empty()) {
      StepObject& step = *pending.back();
      pending.pop_back();
      const bool may_cross = request_.tape == Py_None || step.IsMarkedBy(request_.tape);
      if (!may_cross || Holds(reached_, step.object())) continue;
      Insert(reached_, step.object());
      steps.push_back(&step);
      for (PyObject* source : Items(step.sources)) {
        if (source != Py_None) pending.push_back(&StepOf(source));
      }
    }
    std::ranges::sort(steps, {}, &StepObject::time);
    return steps;
  }

  // Each step that depends on a source, followed by a list of which of its inputs do.
  Owned Plan(const std::vector<StepObject*>& steps) const {
    Owned plan(PyList_New(0));
    const Owned planned(PySet_New(nullptr));
    for (StepObject* step : steps) {
      const Owned wanted(PyList_New(0));
      bool wants_any = false;
      for (PyObject* source : Items(step->sources)) {
        const bool wants =
            source != Py_None && (Holds(planned, StepOf(source).object()) || Holds(asked_, source));
        AppendItem(wanted.get(), wants ? Py_True : Py_False);
        wants_any |= wants;
      }
      if (!wants_any) continue;
      Insert(planned, step->object());
      AppendItem(plan.get(), step->object());
      AppendItem(plan.get(), wanted.get());
    }
    return plan;
  }

  void Cross(StepObject& step, PyObject* wanted) {
    const Py_ssize_t count =
        step.operation == Py_None
            ? Items(step.outputs).size()
            : Items(Owned(PyObject_GetAttrString(step.operation, "outputs")).get()).size();
    const Owned gradients(PyList_New(0));
    bool is_reached = false;
    for (Py_ssize_t i = 0; i < count; ++i) {
      const Owned total = Total(NewSource(step, i).get());
      is_reached |= total.get() != Py_None;
      AppendItem(gradients.get(), total.get());
    }
    if (!is_reached) return;

    const Items results(StepBack(step, gradients.get(), wanted).get());
    const Items sources(step.sources), wants(wanted);
    for (Py_ssize_t i = 0; i < std::min({sources.size(), wants.size(), results.size()}); ++i) {
      if (wants[i] != Py_True || results[i] == Py_None) continue;
      const Owned terms = TermsOf(sources[i]);
      AppendItem(terms.get(), results[i]);
      const bool is_sparse = PyObject_TypeCheck(results[i], request_.slices_class);
      if (PyList_GET_SIZE(terms.get()) > kMostTerms && !is_sparse) AddUp(terms);
    }
  }

  // Runs a built-in rule on eager tensors that nothing records. All else is left to Python.
  Owned StepBack(StepObject& step, PyObject* gradients, PyObject* wanted) const {
    if (step.operation == Py_None && step.backward == Py_None) {
      const std::string_view op = BytesOf(step.op);
      if (op == "ReadVariableOp" || op == "Identity") return Owned::Share(gradients);
      if (is_unseen_ && AreEager(gradients) && HasBuiltinRule(step.op)) {
        // The step may forget these while the rule runs, by the hand of another thread.
        const Owned inputs = Owned::Share(step.inputs), outputs = Owned::Share(step.outputs);
        return WithSlices(RunGradient(op, Owned(PyDict_Items(step.attrs)).get(), inputs.get(),
                                      outputs.get(), gradients, wanted, Py_None));
      }
    }
    return Owned(PyObject_CallFunctionObjArgs(request_.step_back, step.object(), gradients, wanted,
                                              nullptr));
  }

  static bool AreEager(PyObject* gradients) {
    return std::ranges::all_of(Items(gradients),
                               [](PyObject* g) { return g == Py_None || HandleOf(g); });
  }

  // PreventGradient has a rule, but one that fails in a way which Python has to translate.
  static bool HasBuiltinRule(PyObject* op) {
    const GradientRule* rule = PythonRuleOf(op) ? nullptr : BuiltinRuleOf(op);
    return rule && rule->kind == GradientRule::Kind::kRule && BytesOf(op) != "PreventGradient";
  }

  Owned WithSlices(Owned results) const {
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(results.get()); ++i) {
      PyObject* parts = PyList_GET_ITEM(results.get(), i);
      if (!PyTuple_CheckExact(parts)) continue;
      Owned slices(PyObject_CallObject(reinterpret_cast<PyObject*>(request_.slices_class), parts));
      PyList_SetItem(results.get(), i, slices.Leak());
    }
    return results;
  }

  // The list of what has come back to a tensor so far.
  Owned TermsOf(PyObject* source) const {
    PyObject* terms = PyDict_SetDefault(terms_.get(), source, Owned(PyList_New(0)).get());
    if (!terms) throw PythonError();
    return Owned::Share(terms);
  }

  // Leaves their sum as the only term.
  void AddUp(const Owned& terms) const {
    const Owned sum(PyObject_CallOneArg(request_.add_gradients, terms.get()));
    if (PyList_SetSlice(terms.get(), 0, PY_SSIZE_T_MAX, nullptr) != 0) throw PythonError();
    AppendItem(terms.get(), sum.get());
  }

  // A tensor's gradient or None. It is then forgotten, unless it is one of the results.
  Owned Total(PyObject* source) const {
    PyObject* found = PyDict_GetItem(terms_.get(), source);
    if (!found) return Owned::Share(Py_None);
    const Owned terms = Owned::Share(found);
    if (PyList_GET_SIZE(found) > 1) AddUp(terms);
    if (!Holds(asked_, source) && PyDict_DelItem(terms_.get(), source) != 0) throw PythonError();
    return Owned::Share(PyList_GET_ITEM(found, 0));
  }

  static bool IsUnseen() {
    const Owned recorders = EagerRecorders();
    return recorders.get() != Py_None && Items(recorders.get()).size() == 0;
  }

  const Request& request_;
  const bool is_unseen_ = IsUnseen();
  const Owned asked_{PySet_New(nullptr)};
  const Owned reached_{PySet_New(nullptr)};  // It keeps the steps alive.
  const Owned terms_{PyDict_New()};
};

PyObject* Backpropagate(PyObject*, PyObject* arguments) {
  return Guarded([&] {
    Request r{};
    if (!PyArg_ParseTuple(arguments, "OOOpOOO!", &r.seeds, &r.sources, &r.tape, &r.is_last,
                          &r.step_back, &r.add_gradients, &PyType_Type, &r.slices_class)) {
      throw PythonError();
    }
    return Walk(r).Run();
  });
}

PyMethodDef functions[] = {
    {"backpropagate", Backpropagate, METH_VARARGS},
    {},
};

}  // namespace

void BindBackward(PyObject* module) {
  if (PyModule_AddFunctions(module, functions) != 0) throw PythonError();
}

}  // namespace tfcore::python
