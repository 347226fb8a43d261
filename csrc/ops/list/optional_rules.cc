#include "ops/common/optional.h"
#include "ops/list/elements.h"

namespace tfcore {

const char* Optional::type_name() const { return kTypeName; }

Ref<Object> Optional::ZerosLike() const {
  auto zeros = MakeRef<Optional>();
  for (const Tensor& component : components) {
    zeros->components.push_back(ZerosLikeElement(component));
  }
  return zeros;
}

Ref<Object> Optional::Add(const Object& object) const {
  const auto& other = ObjectCast<Optional>(const_cast<Object*>(&object));
  TFC_REQUIRE(components.size() == other.components.size(), "cannot add optionals of ",
              components.size(), " and ", other.components.size(), " components");
  auto sum = MakeRef<Optional>();
  for (size_t i = 0; i < components.size(); ++i) {
    sum->components.push_back(AddElements(components[i], other.components[i]));
  }
  return sum;
}

}  // namespace tfcore
