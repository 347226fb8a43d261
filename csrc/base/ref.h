// Intrusive reference counting. A count inside the object lets a plain pointer cross the C ABI.
#pragma once

#include <atomic>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace tfcore {

class RefCounted {
 public:
  RefCounted() = default;
  // A copy is a new object, with one owner.
  RefCounted(const RefCounted&) {}
  RefCounted& operator=(const RefCounted&) = delete;

  void Retain() const { count_.fetch_add(1, std::memory_order_relaxed); }
  void Release() const noexcept;
  bool HasOneOwner() const { return count_.load(std::memory_order_acquire) == 1; }

 protected:
  virtual ~RefCounted();

 private:
  // Runs when the last owner lets go. The default is `delete this`.
  virtual void Destroy() const noexcept;

  mutable std::atomic<int> count_{1};
};

template <typename T>
class Ref {
 public:
  Ref() = default;
  Ref(std::nullptr_t) {}
  Ref(const Ref& other) : pointer_(other.pointer_) {
    if (pointer_) pointer_->Retain();
  }
  Ref(Ref&& other) noexcept : pointer_(other.Leak()) {}
  template <typename U>
    requires std::is_convertible_v<U*, T*>
  Ref(Ref<U> other) : pointer_(other.Leak()) {}
  ~Ref() {
    if (pointer_) pointer_->Release();
  }
  Ref& operator=(Ref other) noexcept {
    std::swap(pointer_, other.pointer_);
    return *this;
  }

  // Takes over a reference that the caller holds.
  static Ref Adopt(T* pointer) {
    Ref ref;
    ref.pointer_ = pointer;
    return ref;
  }
  // Adds a reference.
  static Ref Share(T* pointer) {
    if (pointer) pointer->Retain();
    return Adopt(pointer);
  }
  // Hands the reference to the caller.
  T* Leak() { return std::exchange(pointer_, nullptr); }

  T* get() const { return pointer_; }
  T* operator->() const { return pointer_; }
  T& operator*() const { return *pointer_; }
  explicit operator bool() const { return pointer_ != nullptr; }

 private:
  T* pointer_ = nullptr;
};

template <typename T, typename... Args>
Ref<T> MakeRef(Args&&... args) {
  return Ref<T>::Adopt(new T(std::forward<Args>(args)...));
}

}  // namespace tfcore
