#pragma once

#include "cuda_runtime_api.h"

enum cudnnStatus_t { CUDNN_STATUS_SUCCESS, CUDNN_STATUS_BAD_PARAM, CUDNN_STATUS_NOT_SUPPORTED };
enum cudnnTensorFormat_t { CUDNN_TENSOR_NCHW };
enum cudnnDataType_t { CUDNN_DATA_FLOAT };
enum cudnnConvolutionMode_t { CUDNN_CROSS_CORRELATION };
enum cudnnMathType_t { CUDNN_FMA_MATH };
enum cudnnDeterminism_t { CUDNN_NON_DETERMINISTIC, CUDNN_DETERMINISTIC };
enum StandInAlgorithm : int {};

using cudnnHandle_t = struct StandInHandle*;
using cudnnTensorDescriptor_t = struct StandInTensor*;
using cudnnFilterDescriptor_t = struct StandInFilter*;
using cudnnConvolutionDescriptor_t = struct StandInConvolution*;

struct StandInRanked {
  StandInAlgorithm algo;
  cudnnStatus_t status;
  cudnnDeterminism_t determinism;
};

#define STAND_IN_DESCRIPTOR(Kind)                                              \
  cudnnStatus_t cudnnCreate##Kind##Descriptor(cudnn##Kind##Descriptor_t* out); \
  cudnnStatus_t cudnnDestroy##Kind##Descriptor(cudnn##Kind##Descriptor_t descriptor)

// A, B and C are the kinds of descriptor of the two operands and the result.
#define STAND_IN_DIRECTION(Name, Short, A, B, C)                                                  \
  using cudnnConvolution##Short##Algo_t = StandInAlgorithm;                                       \
  using cudnnConvolution##Short##AlgoPerf_t = StandInRanked;                                      \
  cudnnStatus_t cudnnGetConvolution##Name##Algorithm_v7(cudnnHandle_t, StandIn##A*, StandIn##B*,  \
                                                        StandInConvolution*, StandIn##C*, int,    \
                                                        int*, StandInRanked*);                    \
  cudnnStatus_t cudnnGetConvolution##Name##WorkspaceSize(cudnnHandle_t, StandIn##A*, StandIn##B*, \
                                                         StandInConvolution*, StandIn##C*,        \
                                                         StandInAlgorithm, size_t*);              \
  cudnnStatus_t cudnnConvolution##Name(                                                           \
      cudnnHandle_t, const void*, StandIn##A*, const void*, StandIn##B*, const void*,             \
      StandInConvolution*, StandInAlgorithm, void*, size_t, const void*, StandIn##C*, void*)

extern "C" {
const char* cudnnGetErrorString(cudnnStatus_t status);
cudnnStatus_t cudnnCreate(cudnnHandle_t* handle);
cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream);

STAND_IN_DESCRIPTOR(Tensor);
STAND_IN_DESCRIPTOR(Filter);
STAND_IN_DESCRIPTOR(Convolution);
cudnnStatus_t cudnnSetTensor4dDescriptor(cudnnTensorDescriptor_t tensor, cudnnTensorFormat_t,
                                         cudnnDataType_t, int n, int c, int h, int w);
cudnnStatus_t cudnnSetFilter4dDescriptor(cudnnFilterDescriptor_t filter, cudnnDataType_t,
                                         cudnnTensorFormat_t, int k, int c, int h, int w);
cudnnStatus_t cudnnSetConvolution2dDescriptor(cudnnConvolutionDescriptor_t conv, int pad_h,
                                              int pad_w, int stride_h, int stride_w, int dilation_h,
                                              int dilation_w, cudnnConvolutionMode_t,
                                              cudnnDataType_t);
cudnnStatus_t cudnnSetConvolutionGroupCount(cudnnConvolutionDescriptor_t conv, int groups);
cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t, cudnnMathType_t);

STAND_IN_DIRECTION(Forward, Fwd, Tensor, Filter, Tensor);
STAND_IN_DIRECTION(BackwardData, BwdData, Filter, Tensor, Tensor);
STAND_IN_DIRECTION(BackwardFilter, BwdFilter, Tensor, Tensor, Filter);
}
