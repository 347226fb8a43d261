#include "core/variable.h"

#include <algorithm>

#include "core/device.h"

namespace tfcore {

Variable::Variable(std::string name, DType dtype, Shape shape)
    : name_(std::move(name)), dtype_(dtype), shape_(std::move(shape)) {}

Variable::~Variable() = default;

void Variable::RequireValue() const {
  if (value_.valid()) return;
  Fail(Code::kFailedPrecondition, "variable '", name_,
       "' is uninitialized: run its initializer, or restore it from a checkpoint");
}

void Variable::Settle(Device* device) {
  Lock lock(mutex_);
  if (!value_.valid() && kPlainTypes.Has(dtype_)) device_ = device;
}

bool Variable::is_initialized() const {
  Lock lock(mutex_);
  return value_.valid();
}

Tensor Variable::Read(uint64_t* version) const {
  Tensor value = ReadOnDevice(version);
  if (value.device()) value = value.ToHost();
  return value;
}

Tensor Variable::ReadOnDevice(uint64_t* version) const {
  Lock lock(mutex_);
  RequireValue();
  if (version) *version = version_.load();
  return value_;
}

void Variable::Assign(Tensor value) {
  TFC_REQUIRE(value.dtype() == dtype_, "cannot assign ", value, " to variable '", name_,
              "', whose dtype is ", dtype_);
  if (value.device() != device()) value = CopyTo(device(), value);
  // The owner of lent memory may change it later, behind the version's back.
  if (!value.buffer()->is_writable()) value = value.Clone();
  Lock lock(mutex_);
  std::swap(value_, value);
  ++version_;
}

void Variable::Clear() {
  Tensor old;
  Lock lock(mutex_);
  std::swap(value_, old);
  ++version_;
}

void Variable::Update(FunctionRef<void(Tensor&)> edit) {
  if (device()) {
    Variable* const self[] = {this};
    return Update(self, [&](std::span<Tensor* const> values) { edit(*values[0]); });
  }
  Lock lock(mutex_);
  RequireValue();
  if (!value_.IsExclusive()) value_ = value_.Clone();
  ++version_;
  edit(value_);
}

void Variable::Update(std::span<Variable* const> variables,
                      FunctionRef<void(std::span<Tensor* const>)> edit) {
  // Locking in address order rules out a deadlock between two such calls.
  struct Locks {
    ~Locks() {
      for (size_t i = 0; i < held; ++i) order[i]->mutex_.unlock();
    }
    std::vector<Variable*> order;
    size_t held = 0;
  } locks{{variables.begin(), variables.end()}};
  std::sort(locks.order.begin(), locks.order.end());
  const auto repeated = std::adjacent_find(locks.order.begin(), locks.order.end());
  TFC_REQUIRE(repeated == locks.order.end(), "variable '", (*repeated)->name_,
              "' is passed twice to one update");
  for (; locks.held < locks.order.size(); ++locks.held) locks.order[locks.held]->mutex_.lock();

  std::vector<Tensor*> values;
  values.reserve(variables.size());
  const bool any_device = std::any_of(variables.begin(), variables.end(),
                                      [](const Variable* v) { return v->device() != nullptr; });
  std::vector<Tensor> host_copies(any_device ? variables.size() : 0);
  for (Variable* variable : variables) {
    variable->RequireValue();
    ++variable->version_;
    Tensor* value = &variable->value_;
    if (value->device()) value = &(host_copies[values.size()] = value->ToHost());
    if (!value->IsExclusive()) *value = value->Clone();
    values.push_back(value);
  }
  edit(values);
  for (size_t i = 0; i < host_copies.size(); ++i) {
    Variable& variable = *variables[i];
    if (host_copies[i].valid()) variable.value_ = CopyTo(variable.device(), host_copies[i]);
  }
}

}  // namespace tfcore
