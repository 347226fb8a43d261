// cuDNN's convolutions, by their definition.
#include "cudnn.h"

#include <cstring>

#include "stand_in.h"

struct StandInTensor {
  int64_t size() const { return n * c * h * w; }
  int64_t n, c, h, w;
};

struct StandInFilter : StandInTensor {};

struct StandInConvolution {
  int pad_h, pad_w, stride_h, stride_w, dilation_h, dilation_w;
  int groups = 1;
};

namespace {

// Of those ranked before it, one is not supported, one needs too much memory and one is not
// deterministic. Only this one runs.
constexpr int kGoodAlgorithm = 3;
constexpr size_t kWorkspaceBytes = 1000;

enum Direction { kForward, kBackwardData, kBackwardFilter };

cudnnStatus_t Verdict(bool ok) { return ok ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_BAD_PARAM; }

bool Slides(int64_t input, int64_t taps, int64_t output, int pad, int stride, int dilation) {
  const int64_t extent = (taps - 1) * dilation + 1, room = input + 2 * int64_t{pad} - extent;
  return pad >= 0 && pad < extent && room >= 0 && output == room / stride + 1;
}

struct Problem {
  bool IsValid() const {
    return x.n == y.n && x.c == f.c * conv.groups && y.c == f.n && f.n % conv.groups == 0 &&
           Slides(x.h, f.h, y.h, conv.pad_h, conv.stride_h, conv.dilation_h) &&
           Slides(x.w, f.w, y.w, conv.pad_w, conv.stride_w, conv.dilation_w);
  }

  // Adds each term's product of the other two tensors to data[result]; they are x, f and y.
  void Accumulate(float* const data[3], int result) const {
    for (int64_t out = 0; out < y.size(); ++out) {
      const int64_t column = out % y.w, row = out / y.w % y.h, k = out / y.w / y.h % y.c;
      const int64_t first_plane = out / y.w / y.h / y.c * x.c + k / (y.c / conv.groups) * f.c;
      for (int64_t tap = 0; tap < f.c * f.h * f.w; ++tap) {
        const int64_t i = row * conv.stride_h - conv.pad_h + tap / f.w % f.h * conv.dilation_h;
        const int64_t j = column * conv.stride_w - conv.pad_w + tap % f.w * conv.dilation_w;
        if (i < 0 || i >= x.h || j < 0 || j >= x.w) continue;
        const int64_t at[] = {((first_plane + tap / f.w / f.h) * x.h + i) * x.w + j,
                              k * f.c * f.h * f.w + tap, out};
        const int a = (result + 1) % 3, b = (result + 2) % 3;
        data[result][at[result]] += data[a][at[a]] * data[b][at[b]];
      }
    }
  }

  StandInTensor x, f, y;
  StandInConvolution conv;
};

// For each direction, which of the arguments a, b and c are x, f and y, and which of those is c.
constexpr int kRoles[3][3] = {{0, 1, 2}, {2, 0, 1}, {0, 2, 1}};
constexpr int kResults[3] = {2, 0, 1};

Problem ProblemOf(Direction direction, const StandInTensor* a, const StandInTensor* b,
                  const StandInTensor* c, const StandInConvolution* conv) {
  const StandInTensor* given[] = {a, b, c};
  const int* roles = kRoles[direction];
  return {*given[roles[0]], *given[roles[1]], *given[roles[2]], *conv};
}

cudnnStatus_t Rank(const Problem& problem, int capacity, int* count, StandInRanked* ranking) {
  *count = capacity > kGoodAlgorithm ? kGoodAlgorithm + 1 : capacity;
  for (int i = 0; i < *count; ++i) {
    ranking[i] = {StandInAlgorithm(i), i == 0 ? CUDNN_STATUS_NOT_SUPPORTED : CUDNN_STATUS_SUCCESS,
                  i == 2 ? CUDNN_NON_DETERMINISTIC : CUDNN_DETERMINISTIC};
  }
  return Verdict(problem.IsValid());
}

cudnnStatus_t Convolve(cudnnHandle_t handle, Direction direction, const Problem& problem,
                       const void* a, const void* b, void* c) {
  const void* given[] = {a, b, c};
  const int64_t sizes[] = {problem.x.size(), problem.f.size(), problem.y.size()};
  float* data[3];
  for (int i = 0; i < 3; ++i) {
    data[i] = static_cast<float*>(const_cast<void*>(given[kRoles[direction][i]]));
    if (!stand_in::IsOnDevice(data[i], sizes[i] * sizeof(float))) return Verdict(false);
  }
  return Verdict(problem.IsValid() && stand_in::Enqueue(handle->stream, [=] {
                   std::memset(c, 0, sizes[kResults[direction]] * sizeof(float));
                   problem.Accumulate(data, kResults[direction]);
                 }));
}

bool Is(const void* scale, float value) { return *static_cast<const float*>(scale) == value; }

}  // namespace

const char* cudnnGetErrorString(cudnnStatus_t) { return "a parameter is bad"; }

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  *handle = new StandInHandle;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUDNN_STATUS_SUCCESS;
}

#define DEFINE_DESCRIPTOR(Kind)                                             \
  cudnnStatus_t cudnnCreate##Kind##Descriptor(StandIn##Kind** out) {        \
    *out = new StandIn##Kind();                                             \
    return CUDNN_STATUS_SUCCESS;                                            \
  }                                                                         \
  cudnnStatus_t cudnnDestroy##Kind##Descriptor(StandIn##Kind* descriptor) { \
    delete descriptor;                                                      \
    return CUDNN_STATUS_SUCCESS;                                            \
  }

DEFINE_DESCRIPTOR(Tensor)
DEFINE_DESCRIPTOR(Filter)
DEFINE_DESCRIPTOR(Convolution)

cudnnStatus_t cudnnSetTensor4dDescriptor(cudnnTensorDescriptor_t tensor, cudnnTensorFormat_t,
                                         cudnnDataType_t, int n, int c, int h, int w) {
  *tensor = {n, c, h, w};
  return Verdict(n > 0 && c > 0 && h > 0 && w > 0);
}

cudnnStatus_t cudnnSetFilter4dDescriptor(cudnnFilterDescriptor_t filter, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int k, int c, int h, int w) {
  return cudnnSetTensor4dDescriptor(filter, format, type, k, c, h, w);
}

cudnnStatus_t cudnnSetConvolution2dDescriptor(cudnnConvolutionDescriptor_t conv, int pad_h,
                                              int pad_w, int stride_h, int stride_w, int dilation_h,
                                              int dilation_w, cudnnConvolutionMode_t,
                                              cudnnDataType_t) {
  *conv = {pad_h, pad_w, stride_h, stride_w, dilation_h, dilation_w};
  return Verdict(stride_h > 0 && stride_w > 0 && dilation_h > 0 && dilation_w > 0);
}

cudnnStatus_t cudnnSetConvolutionGroupCount(cudnnConvolutionDescriptor_t conv, int groups) {
  conv->groups = groups;
  return Verdict(groups > 0);
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t, cudnnMathType_t) {
  return CUDNN_STATUS_SUCCESS;
}

#define DEFINE_DIRECTION(Name, A, B, C)                                                            \
  cudnnStatus_t cudnnGetConvolution##Name##Algorithm_v7(                                           \
      cudnnHandle_t, StandIn##A* a, StandIn##B* b, StandInConvolution* conv, StandIn##C* c,        \
      int capacity, int* count, StandInRanked* ranking) {                                          \
    return Rank(ProblemOf(k##Name, a, b, c, conv), capacity, count, ranking);                      \
  }                                                                                                \
  cudnnStatus_t cudnnGetConvolution##Name##WorkspaceSize(cudnnHandle_t, StandIn##A*, StandIn##B*,  \
                                                         StandInConvolution*, StandIn##C*,         \
                                                         StandInAlgorithm number, size_t* bytes) { \
    *bytes = number == 1 ? SIZE_MAX / 2 : kWorkspaceBytes;                                         \
    return CUDNN_STATUS_SUCCESS;                                                                   \
  }                                                                                                \
  cudnnStatus_t cudnnConvolution##Name(                                                            \
      cudnnHandle_t handle, const void* alpha, StandIn##A* a, const void* a_data, StandIn##B* b,   \
      const void* b_data, StandInConvolution* conv, StandInAlgorithm number, void* workspace,      \
      size_t bytes, const void* beta, StandIn##C* c, void* c_data) {                               \
    const bool ok = Is(alpha, 1) && Is(beta, 0) && number == kGoodAlgorithm &&                     \
                    bytes >= kWorkspaceBytes && stand_in::IsOnDevice(workspace, bytes);            \
    return ok ? Convolve(handle, k##Name, ProblemOf(k##Name, a, b, c, conv), a_data, b_data,       \
                         c_data)                                                                   \
              : Verdict(false);                                                                    \
  }

DEFINE_DIRECTION(Forward, Tensor, Filter, Tensor)
DEFINE_DIRECTION(BackwardData, Filter, Tensor, Tensor)
DEFINE_DIRECTION(BackwardFilter, Tensor, Tensor, Filter)
