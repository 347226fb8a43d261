// What a kernel sees of the runtime: its node's attributes, and the tensors of one run.
#pragma once

#include "base/shapes.h"
#include "device/stream.h"
#include "tensorflow/c/kernels_experimental.h"

namespace tfcore::gpu {

class Attrs {
 public:
  explicit Attrs(TF_OpKernelConstruction* construction) : construction_(construction) {}

  bool Has(const char* name) const;
  bool Bool(const char* name) const;
  int64_t Int(const char* name) const;
  float Float(const char* name) const;
  std::string String(const char* name) const;
  Dims Ints(const char* name) const;

 private:
  TF_OpKernelConstruction* construction_;
};

// Valid until the kernel returns. Its memory may be used by what has been queued until then.
struct Tensor {
  template <typename T>
  T* data() const {
    return static_cast<T*>(memory);
  }
  int rank() const { return RankOf(dims); }
  int64_t size() const { return CountOf(dims); }
  int item_size() const { return static_cast<int>(TF_DataTypeSize(type)); }
  // Itself, if it has that rank.
  const Tensor& WithRank(int wanted, const char* name) const;

  // For integers in host memory: all of them, those of a vector, and that of a scalar.
  Dims Ints() const;
  Dims Vector(const char* name) const { return WithRank(1, name).Ints(); }
  int64_t Int(const char* name) const;

  TF_Tensor* handle;
  TF_DataType type;
  void* memory;
  Dims dims;
};

class Context {
 public:
  // Makes the kernel's device the thread's current one.
  explicit Context(TF_OpKernelContext* context);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  Stream& stream() const { return *stream_; }
  int num_inputs() const { return TF_NumInputs(context_); }
  int num_outputs() const { return TF_NumOutputs(context_); }
  TF_DataType input_type(int index) const { return TF_InputDatatype(context_, index); }
  TF_DataType output_type(int index) const { return TF_ExpectedOutputDataType(context_, index); }

  Tensor Input(int index);
  // Locks the variables in the first `count` inputs until the kernel returns, and gives their
  // values to change in place. Once in a run.
  std::vector<Tensor> Variables(int count, TF_DataType type);
  Tensor Output(int index, const Dims& dims);
  void SetOutput(int index, const Tensor& tensor);
  Tensor Temporary(TF_DataType type, const Dims& dims);
  template <typename T>
  T* Scratch(int64_t count) {
    return Temporary(TF_UINT8, {count, sizeof(T)}).data<T>();
  }

 private:
  Tensor Keep(TF_Tensor* tensor);

  TF_OpKernelContext* context_;
  Status status_;
  Stream* stream_;
  std::vector<TF_Tensor*> tensors_;
  TF_VariableInputLockHolder* locks_ = nullptr;
};

}  // namespace tfcore::gpu
