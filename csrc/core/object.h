#pragma once

#include <string>

#include "base/ref.h"

namespace tfcore {

// What an element of a resource or variant tensor refers to. A resource is shared, mutable state
// that locks itself. A variant is a value: copy it before a change, unless it HasOneOwner().
class Object : public RefCounted {
 public:
  // For messages: "variable", "tensor list". Subclasses also define it as `kTypeName`.
  virtual const char* type_name() const = 0;
  // For `ZerosLike` and `AddN` on variants. The defaults throw kUnimplemented.
  virtual Ref<Object> ZerosLike() const;
  virtual Ref<Object> Add(const Object& other) const;

 protected:
  ~Object() override;
};

[[noreturn]] void FailWrongObject(const Object* found, const char* wanted);

// Throws kInvalidArgument if the object is null or of another type.
template <typename T>
T& ObjectCast(Object* object) {
  T* typed = dynamic_cast<T*>(object);
  if (!typed) FailWrongObject(object, T::kTypeName);
  return *typed;
}

}  // namespace tfcore
