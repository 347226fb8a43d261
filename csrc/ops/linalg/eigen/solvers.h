// The iterative decompositions, from Eigen. Only the files of this folder include Eigen, and they
// include nothing else of ours, so that no other edit makes these slow files compile again.
//
// T is double or std::complex<double>. Matrices are n by n, row-major and finite, with n > 0.
#pragma once

#include <cstdint>

namespace tfcore::eigen {

// a = u diag(values) v^H, with the values descending. `u` and `v` may both be null.
template <typename T>
void SquareSvd(int64_t n, const T* a, double* values, T* u, T* v);

// The eigenvalues, ascending, of a symmetric tridiagonal matrix replace its diagonal. The columns
// of `vectors`, which may be null, belong to them. Returns false if the iteration did not converge.
bool TridiagonalEig(int64_t n, double* diagonal, const double* below, double* vectors);

}  // namespace tfcore::eigen
