#include "core/object.h"

#include "base/error.h"

namespace tfcore {

Object::~Object() = default;

Ref<Object> Object::ZerosLike() const {
  Fail(Code::kUnimplemented, "a ", type_name(), " has no zero value");
}

Ref<Object> Object::Add(const Object& other) const {
  Fail(Code::kUnimplemented, "cannot add a ", type_name(), " and a ", other.type_name());
}

void FailWrongObject(const Object* found, const char* wanted) {
  Fail(Code::kInvalidArgument, "expected a ", wanted, ", but the handle holds ",
       found ? "a " : "nothing", found ? found->type_name() : "");
}

}  // namespace tfcore
