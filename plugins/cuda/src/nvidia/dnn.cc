#include "nvidia/dnn.h"

#include <cudnn.h>

#include "nvidia/libraries.h"

namespace tfcore::gpu {
namespace {

constexpr size_t kMostWorkspaceBytes = size_t{1} << 30;
constexpr int kMostAlgorithms = 16;

void CheckCudnn(cudnnStatus_t status, const char* call) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  Fail(TF_INTERNAL, {call, " failed: ", TFC_IMPORTED(kCudnn, cudnnGetErrorString)(status)});
}

#define TFC_CUDNN(function, ...) CheckCudnn(TFC_IMPORTED(kCudnn, function)(__VA_ARGS__), #function)

cudnnHandle_t CudnnOf(Stream& stream) {
  if (!stream.cudnn) {
    cudnnHandle_t handle = nullptr;
    TFC_CUDNN(cudnnCreate, &handle);
    TFC_CUDNN(cudnnSetStream, handle, stream.handle);
    stream.cudnn = handle;
  }
  return static_cast<cudnnHandle_t>(stream.cudnn);
}

template <typename Handle>
class Descriptor {
 public:
  Descriptor(cudnnStatus_t (*create)(Handle*), cudnnStatus_t (*destroy)(Handle))
      : destroy_(destroy) {
    CheckCudnn(create(&handle_), "making a cuDNN descriptor");
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { destroy_(handle_); }

  operator Handle() const { return handle_; }

 private:
  Handle handle_ = nullptr;
  cudnnStatus_t (*destroy_)(Handle);
};

#define TFC_DESCRIPTOR(Kind, name)                           \
  Descriptor<cudnn##Kind##Descriptor_t> name {               \
    TFC_IMPORTED(kCudnn, cudnnCreate##Kind##Descriptor),     \
        TFC_IMPORTED(kCudnn, cudnnDestroy##Kind##Descriptor) \
  }

struct Descriptors {
  explicit Descriptors(const Convolution& c) {
    const auto n = [](int64_t size) { return kCudnn.Int(size); };
    for (const Dims* dims : {&c.input, &c.filter, &c.output}) n(CountOf(*dims));
    TFC_CUDNN(cudnnSetTensor4dDescriptor, x, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, n(c.input[0]),
              n(c.input[1]), n(c.input[2]), n(c.input[3]));
    TFC_CUDNN(cudnnSetTensor4dDescriptor, y, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, n(c.output[0]),
              n(c.output[1]), n(c.output[2]), n(c.output[3]));
    TFC_CUDNN(cudnnSetFilter4dDescriptor, w, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, n(c.filter[0]),
              n(c.filter[1]), n(c.filter[2]), n(c.filter[3]));
    TFC_CUDNN(cudnnSetConvolution2dDescriptor, conv, n(c.padding[0]), n(c.padding[1]),
              n(c.strides[0]), n(c.strides[1]), n(c.dilations[0]), n(c.dilations[1]),
              CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT);
    TFC_CUDNN(cudnnSetConvolutionGroupCount, conv, n(c.input[1] / c.filter[1]));
    // The default would round the operands to TensorFloat-32.
    TFC_CUDNN(cudnnSetConvolutionMathType, conv, CUDNN_FMA_MATH);
  }

  TFC_DESCRIPTOR(Tensor, x);
  TFC_DESCRIPTOR(Filter, w);
  TFC_DESCRIPTOR(Tensor, y);
  TFC_DESCRIPTOR(Convolution, conv);
};

// cuDNN's three functions for each direction take descriptors in one order: the two operands, the
// convolution, the result.
template <typename Ranked, typename A, typename B, typename Result, typename Number>
struct Direction {
  cudnnStatus_t (*rank)(cudnnHandle_t, A, B, cudnnConvolutionDescriptor_t, Result, int, int*,
                        Ranked*);
  cudnnStatus_t (*measure)(cudnnHandle_t, A, B, cudnnConvolutionDescriptor_t, Result, Number,
                           size_t*);
  cudnnStatus_t (*run)(cudnnHandle_t, const void*, A, const void*, B, const void*,
                       cudnnConvolutionDescriptor_t, Number, void*, size_t, const void*, Result,
                       void*);
  A a;
  B b;
  Result result;
  cudnnConvolutionDescriptor_t conv;

  // The best by cuDNN's estimate that repeats its results, or failing that the best.
  Stream::Algorithm Choose(cudnnHandle_t handle) const {
    Ranked ranking[kMostAlgorithms];
    int count = 0;
    CheckCudnn(rank(handle, a, b, conv, result, kMostAlgorithms, &count, ranking),
               "choosing a cuDNN algorithm");
    for (const bool must_repeat : {true, false}) {
      for (int i = 0; i < count; ++i) {
        const Ranked& entry = ranking[i];
        size_t bytes = 0;
        if (entry.status == CUDNN_STATUS_SUCCESS &&
            (entry.determinism == CUDNN_DETERMINISTIC || !must_repeat) &&
            measure(handle, a, b, conv, result, entry.algo, &bytes) == CUDNN_STATUS_SUCCESS &&
            bytes <= kMostWorkspaceBytes) {
          return {entry.algo, bytes};
        }
      }
    }
    Fail(TF_UNIMPLEMENTED, {"cuDNN has no algorithm for this convolution; run it on the CPU"});
  }

  void Run(Context& ctx, const Dims& key, const float* first, const float* second,
           float* out) const {
    Stream& stream = ctx.stream();
    const std::lock_guard lock(stream.mutex);
    const cudnnHandle_t handle = CudnnOf(stream);
    auto known = stream.convolutions.find(key);
    if (known == stream.convolutions.end())
      known = stream.convolutions.emplace(key, Choose(handle)).first;
    const auto [number, bytes] = known->second;
    const float one = 1, zero = 0;
    CheckCudnn(run(handle, &one, a, first, b, second, conv, static_cast<Number>(number),
                   ctx.Scratch<char>(static_cast<int64_t>(bytes)), bytes, &zero, result, out),
               "a cuDNN convolution");
  }
};

#define TFC_DIRECTION_FUNCTIONS(Name)                                 \
  TFC_IMPORTED(kCudnn, cudnnGetConvolution##Name##Algorithm_v7),      \
      TFC_IMPORTED(kCudnn, cudnnGetConvolution##Name##WorkspaceSize), \
      TFC_IMPORTED(kCudnn, cudnnConvolution##Name)

using Images = cudnnTensorDescriptor_t;
using Filters = cudnnFilterDescriptor_t;
using Forward =
    Direction<cudnnConvolutionFwdAlgoPerf_t, Images, Filters, Images, cudnnConvolutionFwdAlgo_t>;
using BackwardData = Direction<cudnnConvolutionBwdDataAlgoPerf_t, Filters, Images, Images,
                               cudnnConvolutionBwdDataAlgo_t>;
using BackwardFilter = Direction<cudnnConvolutionBwdFilterAlgoPerf_t, Images, Images, Filters,
                                 cudnnConvolutionBwdFilterAlgo_t>;

}  // namespace

void Convolve(Context& ctx, const Convolution& c, Unknown unknown, float* input, float* filter,
              float* output) {
  Dims key = {static_cast<int64_t>(unknown)};
  for (const Dims* part : {&c.input, &c.filter, &c.padding, &c.strides, &c.dilations})
    key = Concatenate(std::move(key), *part);
  const Descriptors d(c);
  switch (unknown) {
    case Unknown::kOutput:
      return Forward{TFC_DIRECTION_FUNCTIONS(Forward), d.x, d.w, d.y, d.conv}.Run(ctx, key, input,
                                                                                  filter, output);
    case Unknown::kInput:
      return BackwardData{TFC_DIRECTION_FUNCTIONS(BackwardData), d.w, d.y, d.x, d.conv}.Run(
          ctx, key, filter, output, input);
    case Unknown::kFilter:
      return BackwardFilter{TFC_DIRECTION_FUNCTIONS(BackwardFilter), d.x, d.y, d.w, d.conv}.Run(
          ctx, key, input, output, filter);
  }
}

}  // namespace tfcore::gpu
