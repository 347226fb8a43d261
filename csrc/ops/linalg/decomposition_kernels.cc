#include <algorithm>

#include "ops/linalg/batch.h"
#include "ops/linalg/factor.h"
#include "ops/linalg/householder.h"
#include "ops/linalg/spectral.h"

namespace tfcore {
namespace {

// A matrix that is not positive definite gives NaN in the lower triangle, and no error.
void Cholesky(KernelContext& ctx) {
  ForEachMatrix(ctx, []<typename T>(const BatchItem& item) {
    Matrix<T> a = item.input<T>(0);
    if (!FactorCholesky(a)) {
      a = Matrix<T>(a.rows(), a.cols());
      for (int64_t i = 0; i < a.rows(); ++i) std::fill_n(a[i], i + 1, T{NAN});
    }
    item.set_output(0, a);
  });
}

void Lu(KernelContext& ctx) {
  ForEachMatrix(ctx, []<typename T>(const BatchItem& item) {
    const LuFactors<T> lu(item.input<T>(0));
    lu.RequireInvertible();
    item.set_output(0, lu.packed);
    std::copy(lu.order.begin(), lu.order.end(), item.output<int64_t>(1));
  });
}

void Qr(KernelContext& ctx) {
  const bool full = ctx.attrs().GetBool("full_matrices");
  ForEachMatrix(ctx, [&]<typename T>(const BatchItem& item) {
    Matrix<T> a = item.input<T>(0);
    const int64_t inner = full ? a.rows() : std::min(a.rows(), a.cols());
    const QrFactors<T> qr(std::move(a), false);
    item.set_output(0, qr.Q(inner));
    item.set_output(1, qr.R(inner));
  });
}

void Svd(KernelContext& ctx) {
  auto vectors = SingularVectors::kNone;
  if (ctx.attrs().GetBool("compute_uv")) {
    vectors =
        ctx.attrs().GetBool("full_matrices") ? SingularVectors::kFull : SingularVectors::kThin;
  }
  ForEachMatrix(ctx, [&]<typename T>(const BatchItem& item) {
    const SvdFactors<T> svd(item.input<T>(0), vectors);
    std::copy(svd.values.begin(), svd.values.end(), item.output<T>(0));
    item.set_output(1, svd.u);
    item.set_output(2, svd.v);
  });
}

void SelfAdjointEig(KernelContext& ctx) {
  const bool with_vectors = ctx.attrs().GetBool("compute_v");
  ForEachMatrix(ctx, [&]<typename T>(const BatchItem& item) {
    const HermitianEigFactors<T> eig(item.input<T>(0), with_vectors);
    std::copy(eig.values.begin(), eig.values.end(), item.output<T>(0));
    item.set_output(1, eig.vectors);
  });
}

}  // namespace

TFC_KERNELS(linalg, decomposition) {
  TFC_KERNEL(Cholesky, Cholesky).Types("T", kMatrixTypes);
  TFC_KERNEL(Lu, Lu).Types("T", kMatrixTypes);
  TFC_KERNEL(Qr, Qr).Types("T", kMatrixTypes);
  TFC_KERNEL(Svd, Svd).Types("T", kMatrixTypes);
  TFC_KERNEL(SelfAdjointEigV2, SelfAdjointEig).Types("T", kMatrixTypes);
}

}  // namespace tfcore
