#include "base/ref.h"

namespace tfcore {

RefCounted::~RefCounted() = default;

void RefCounted::Release() const noexcept {
  // A sole owner cannot race with anyone, and so skips the locked instruction.
  if (HasOneOwner() || count_.fetch_sub(1, std::memory_order_acq_rel) == 1) Destroy();
}

void RefCounted::Destroy() const noexcept { delete this; }

}  // namespace tfcore
