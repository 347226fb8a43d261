// The optimizers. Each is a struct whose Run updates the `count` elements that a Step gives access
// to: variable(i), gradient(), scalar(i) and num_scalars() in the order of the op's inputs, and
// flag() for the optimizer's own boolean attribute.
#pragma once

#include <cmath>
#include <cstdint>

#include "scalar/host_device.h"

namespace tfcore::scalar {

using std::sqrt;  // Lookup finds the overload for complex numbers by itself.

struct GradientDescent {
  template <template <typename> class Step, typename T>
  TFC_HOST_DEVICE static void Run(Step<T> s) {
    T* var = s.variable(0);
    const T* grad = s.gradient();
    const T lr = s.scalar(0);
    for (int64_t i = 0; i < s.count; ++i) var[i] -= lr * grad[i];
  }
};

// Keras keeps the learning rate inside the accumulator, and the V1 optimizer outside it.
template <bool kIsKeras>
struct Momentum {
  template <template <typename> class Step, typename T>
  TFC_HOST_DEVICE static void Run(Step<T> s) {
    T *var = s.variable(0), *accum = s.variable(1);
    const T* grad = s.gradient();
    const T lr = s.scalar(0), momentum = s.scalar(1);
    const T inner = kIsKeras ? -lr : T(1), outer = kIsKeras ? T(1) : -lr;
    const bool nesterov = s.flag();
    for (int64_t i = 0; i < s.count; ++i) {
      const T push = grad[i] * inner;
      accum[i] = accum[i] * momentum + push;
      var[i] += (nesterov ? accum[i] * momentum + push : accum[i]) * outer;
    }
  }
};

template <bool kIsAmsgrad>
struct Adam {
  template <template <typename> class Step, typename T>
  TFC_HOST_DEVICE static void Run(Step<T> s) {
    T *var = s.variable(0), *m = s.variable(1), *v = s.variable(2);
    T* v_max = s.variable(kIsAmsgrad ? 3 : 2);
    const T* grad = s.gradient();
    const T lr = s.scalar(2) * sqrt(T(1) - s.scalar(1)) / (T(1) - s.scalar(0));
    const T beta1 = s.scalar(3), beta2 = s.scalar(4), epsilon = s.scalar(5);
    const bool nesterov = s.flag();
    for (int64_t i = 0; i < s.count; ++i) {
      const T g = grad[i];
      m[i] += (g - m[i]) * (T(1) - beta1);
      v[i] += (g * g - v[i]) * (T(1) - beta2);
      if constexpr (kIsAmsgrad) v_max[i] = Larger(v_max[i], v[i]);
      const T direction = nesterov ? g * (T(1) - beta1) + beta1 * m[i] : m[i];
      var[i] -= direction * lr / (sqrt(kIsAmsgrad ? v_max[i] : v[i]) + epsilon);
    }
  }
};

struct AdaMax {
  template <template <typename> class Step, typename T>
  TFC_HOST_DEVICE static void Run(Step<T> s) {
    T *var = s.variable(0), *m = s.variable(1), *v = s.variable(2);
    const T* grad = s.gradient();
    const T lr = s.scalar(1) / (1 - s.scalar(0));
    const T beta1 = s.scalar(2), beta2 = s.scalar(3), epsilon = s.scalar(4);
    for (int64_t i = 0; i < s.count; ++i) {
      m[i] += (grad[i] - m[i]) * (1 - beta1);
      v[i] = Larger(beta2 * v[i], std::abs(grad[i]));
      var[i] -= lr * (m[i] / (v[i] + epsilon));
    }
  }
};

struct Adagrad {
  template <template <typename> class Step, typename T>
  TFC_HOST_DEVICE static void Run(Step<T> s) {
    T *var = s.variable(0), *accum = s.variable(1);
    const T* grad = s.gradient();
    const T lr = s.scalar(0), epsilon = s.num_scalars() > 1 ? s.scalar(1) : T(0);
    const bool update_slots = s.flag();
    for (int64_t i = 0; i < s.count; ++i) {
      if (update_slots) accum[i] += grad[i] * grad[i];
      var[i] -= grad[i] * lr / (sqrt(accum[i]) + epsilon);
    }
  }
};

struct Adadelta {
  template <template <typename> class Step, typename T>
  TFC_HOST_DEVICE static void Run(Step<T> s) {
    T *var = s.variable(0), *accum = s.variable(1), *accum_update = s.variable(2);
    const T* grad = s.gradient();
    const T lr = s.scalar(0), rho = s.scalar(1), epsilon = s.scalar(2);
    for (int64_t i = 0; i < s.count; ++i) {
      accum[i] = accum[i] * rho + grad[i] * grad[i] * (T(1) - rho);
      const T update = sqrt(accum_update[i] + epsilon) / sqrt(accum[i] + epsilon) * grad[i];
      var[i] -= update * lr;
      accum_update[i] = accum_update[i] * rho + update * update * (T(1) - rho);
    }
  }
};

template <bool kIsCentered>
struct RmsProp {
  template <template <typename> class Step, typename T>
  TFC_HOST_DEVICE static void Run(Step<T> s) {
    T *var = s.variable(0), *mean = s.variable(1);
    T *mean_square = s.variable(1 + kIsCentered), *velocity = s.variable(2 + kIsCentered);
    const T* grad = s.gradient();
    const T lr = s.scalar(0), rho = s.scalar(1), momentum = s.scalar(2), epsilon = s.scalar(3);
    for (int64_t i = 0; i < s.count; ++i) {
      const T g = grad[i];
      T variance = mean_square[i] += (g * g - mean_square[i]) * (T(1) - rho);
      if constexpr (kIsCentered) {
        mean[i] += (g - mean[i]) * (T(1) - rho);
        variance -= mean[i] * mean[i];
      }
      velocity[i] = velocity[i] * momentum + g * lr / sqrt(variance + epsilon);
      var[i] -= velocity[i];
    }
  }
};

struct Ftrl {
  template <typename T>
  TFC_HOST_DEVICE static T Root(T x, T power) {
    return power == T(-0.5) ? sqrt(x) : std::pow(x, -power);
  }

  template <template <typename> class Step, typename T>
  TFC_HOST_DEVICE static void Run(Step<T> s) {
    T *var = s.variable(0), *accum = s.variable(1), *linear = s.variable(2);
    const T* grad = s.gradient();
    const T lr = s.scalar(0), l1 = s.scalar(1), l2 = s.scalar(2);
    const T shrinkage = s.num_scalars() > 4 ? s.scalar(3) : 0;
    const T power = s.scalar(s.num_scalars() - 1);
    const bool linear_has_lr = s.flag();
    const T scale = linear_has_lr ? lr : 1, divisor = linear_has_lr ? 1 : lr;
    for (int64_t i = 0; i < s.count; ++i) {
      const T old_root = Root(accum[i], power);
      const T new_root = Root(accum[i] += grad[i] * grad[i], power);
      linear[i] +=
          (grad[i] + 2 * shrinkage * var[i]) * scale - (new_root - old_root) / divisor * var[i];
      const T pull = std::copysign(l1 * scale, linear[i]) - linear[i];
      var[i] = std::abs(linear[i]) > l1 * scale ? pull / (new_root / divisor + 2 * l2 * scale) : 0;
    }
  }
};

struct Lion {
  template <template <typename> class Step, typename T>
  TFC_HOST_DEVICE static void Run(Step<T> s) {
    T *var = s.variable(0), *m = s.variable(1);
    const T* grad = s.gradient();
    const T lr = s.scalar(0), beta1 = s.scalar(1), beta2 = s.scalar(2);
    for (int64_t i = 0; i < s.count; ++i) {
      const T blend = m[i] * beta1 + grad[i] * (1 - beta1);
      var[i] -= std::abs(blend) > 0 ? std::copysign(T(1), blend) * lr : blend;
      m[i] = m[i] * beta2 + grad[i] * (1 - beta2);
    }
  }
};

// Adagrad, and RMSprop without momentum, with epsilon under the root.
struct RootScaled {
  template <template <typename> class Step, typename T>
  TFC_HOST_DEVICE static void Run(Step<T> s) {
    T *var = s.variable(0), *accum = s.variable(1);
    const T* grad = s.gradient();
    const T lr = s.scalar(0), decay = s.scalar(1), weight = s.scalar(2), epsilon = s.scalar(3);
    for (int64_t i = 0; i < s.count; ++i) {
      accum[i] = accum[i] * decay + grad[i] * grad[i] * weight;
      var[i] -= grad[i] * lr / sqrt(accum[i] + epsilon);
    }
  }
};

}  // namespace tfcore::scalar
