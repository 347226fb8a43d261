// Singular values and eigenvalues: reductions of our own, finished by Eigen's iterations.
#pragma once

#include <vector>

#include "ops/linalg/matrix.h"

namespace tfcore {

enum class SingularVectors : uint8_t { kNone, kThin, kFull };

// a = u diag(values) v^H, with the values descending. If a is not finite, all three are NaN.
template <typename T>
struct SvdFactors {
  SvdFactors(Matrix<T> a, SingularVectors vectors);

  std::vector<double> values;
  Matrix<T> u;
  Matrix<T> v;
};

// a = vectors diag(values) vectors^H, with the values ascending. Reads only the lower triangle, and
// throws if that is not finite.
template <typename T>
struct HermitianEigFactors {
  HermitianEigFactors(Matrix<T> a, bool with_vectors);

  std::vector<double> values;
  Matrix<T> vectors;
};

}  // namespace tfcore
