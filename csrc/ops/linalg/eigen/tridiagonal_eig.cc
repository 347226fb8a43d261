#include <Eigen/Eigenvalues>

#include "ops/linalg/eigen/solvers.h"

namespace tfcore::eigen {

bool TridiagonalEig(int64_t n, double* diagonal, const double* below, double* vectors) {
  Eigen::VectorXd main_entries(n), lower_entries(n - 1);
  std::copy_n(diagonal, n, main_entries.data());
  std::copy_n(below, n - 1, lower_entries.data());
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(main_entries, lower_entries,
                                vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  if (solver.info() != Eigen::Success) return false;
  std::copy_n(solver.eigenvalues().data(), n, diagonal);
  for (int64_t i = 0; vectors && i < n * n; ++i) vectors[i] = solver.eigenvectors()(i / n, i % n);
  return true;
}

}  // namespace tfcore::eigen
