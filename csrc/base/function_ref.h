#pragma once

#include <type_traits>

namespace tfcore {

// A borrowed callable, for parameters only: two words, no allocation.
template <typename Signature>
class FunctionRef;

template <typename Result, typename... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <typename F>
    requires(!std::is_same_v<std::remove_cvref_t<F>, FunctionRef>)
  FunctionRef(F&& callable)
      : callable_(const_cast<void*>(static_cast<const void*>(&callable))),
        call_([](void* erased, Args... args) -> Result {
          return (*static_cast<std::remove_reference_t<F>*>(erased))(static_cast<Args&&>(args)...);
        }) {}

  Result operator()(Args... args) const { return call_(callable_, static_cast<Args&&>(args)...); }

 private:
  void* callable_;
  Result (*call_)(void*, Args...);
};

}  // namespace tfcore
