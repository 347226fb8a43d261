// The objects that a plugin's kernel reaches: its own resources, variants and the rendezvous.
#include <list>

#include "capi/kernel_context.h"
#include "core/device.h"
#include "core/element_arithmetic.h"
#include "core/run_environment.h"
#include "tensorflow/c/experimental/next_pluggable_device/c_api.h"

using namespace tfcore;
using namespace tfcore::capi;

namespace {

using Deleter = void (*)(void*);

class PluginResource final : public Object {
 public:
  static constexpr const char* kTypeName = "plugin resource";
  PluginResource(void* data, Deleter deleter) : data_(data), deleter_(deleter) {}
  const char* type_name() const override { return kTypeName; }
  void* data() const { return data_; }

 private:
  ~PluginResource() override {
    if (deleter_) deleter_(data_);
  }

  void* const data_;
  const Deleter deleter_;
};

// As in TensorFlow, a plugin's names are apart from those of variables and tables.
Ref<Object> FindOrCreate(TF_OpKernelContext* ctx, const char* container, const char* name,
                         FunctionRef<Ref<Object>()> create) {
  return Deref(ctx).context.resources().FindOrCreate(Text(container),
                                                     StrCat("plugin\n", Text(name)), create);
}

// Hands each tensor to the plugin in its device's memory, and takes the result back to the host.
class PluginArithmetic final : public ElementArithmetic {
 public:
  using AddFunction = void (*)(TF_OpKernelContext*, TF_Tensor*, TF_Tensor*, TF_Tensor*);
  using ZerosFunction = void (*)(TF_OpKernelContext*, TF_Tensor*, TF_Tensor*);
  PluginArithmetic(TF_OpKernelContext* ctx, AddFunction add, ZerosFunction zeros)
      : ctx_(ctx), add_(add), zeros_(zeros) {}

  Tensor Add(const Tensor& a, const Tensor& b) override {
    const Tensor sum = AllocateOn(DeviceOf(ctx_), a.dtype(), a.shape());
    add_(ctx_, Argument(a), Argument(b), new TF_Tensor{sum});
    return sum.ToHost();
  }

  Tensor ZerosLike(const Tensor& element) override {
    const Tensor zeros = AllocateOn(DeviceOf(ctx_), element.dtype(), element.shape());
    zeros_(ctx_, Argument(element), new TF_Tensor{zeros});
    return zeros.ToHost();
  }

 private:
  TF_Tensor* Argument(const Tensor& element) const {
    const Tensor placed = CopyTo(DeviceOf(ctx_), element);
    return new TF_Tensor{IsAlignedForPlugin(placed) ? placed : placed.Clone()};
  }

  TF_OpKernelContext* const ctx_;
  const AddFunction add_;
  const ZerosFunction zeros_;
};

Object& VariantIn(TF_OpKernelContext* ctx, int index) {
  const Tensor& input = InputOf(ctx, index);
  TFC_REQUIRE(input.dtype() == DType::kVariant && input.rank() == 0 && input.object(), "input ",
              index, " must be a scalar variant that holds a value, but is ", input);
  return *input.object();
}

void SetVariantOutput(TF_OpKernelContext* ctx, Ref<Object> value) {
  TFC_REQUIRE(TF_ExpectedOutputDataType(ctx, 0) == TF_VARIANT, "output 0 must be a variant");
  ctx->context.set_output(0, Tensor::OfObject(DType::kVariant, std::move(value)));
}

// Pairs each tensor that is sent under a key with a receiver of that key, within one step.
class Rendezvous final : public Object {
 public:
  static constexpr const char* kTypeName = "rendezvous";
  const char* type_name() const override { return kTypeName; }

  static void Send(void* self, TF_RendezvousSend_Params* params) {
    if (!params) return;
    Guard(params->status, [&] {
      TFC_REQUIRE(params->tensor || params->is_dead, "there is no tensor to send");
      const Tensor value = params->tensor ? params->tensor->tensor : Tensor();
      Of(self).Meet({KeyOf(params->key), value, params->is_dead});
    });
  }

  static void Receive(void* self, TF_RendezvousAsyncRecv_Params* params) {
    if (!params || !params->on_done.callback) return;
    TF_Status status;
    Guard(&status,
          [&] { Of(self).Meet({.key = KeyOf(params->key), .receiver = params->on_done}); });
    if (status.code != TF_OK) Deliver(params->on_done, status, {});
  }

  static void Abort(void* self, const TF_Status* status) {
    if (self && status && status->code != TF_OK) Of(self).Close(*status);
  }

 private:
  struct Party {
    std::string key;
    Tensor value;
    bool is_dead = false;
    TF_RendezvousDoneCallbackImpl receiver{};  // a sender has no callback
  };

  static Rendezvous& Of(void* self) { return Deref(static_cast<Rendezvous*>(self)); }
  static std::string KeyOf(const TF_RendezvousParsedKey* key) {
    const std::string_view bytes = BytesOf(Deref(key).full_key, Deref(key).full_key_size);
    return std::string(bytes.substr(0, bytes.find('\0')));
  }

  static void Deliver(TF_RendezvousDoneCallbackImpl to, const TF_Status& status,
                      const Party& from) {
    const TF_Tensor tensor{from.value};
    TF_RendezvousDoneCallback_Params params{to.context, &status,
                                            from.value.valid() ? &tensor : nullptr, from.is_dead};
    to.callback(to.context, &params);
  }

  void Meet(Party party) {
    std::list<Party> met;
    {
      Lock lock(mutex_);
      ThrowIfFailed(closed_);
      auto other = waiting_.begin();
      while (other != waiting_.end() && other->key != party.key) ++other;
      if (other == waiting_.end() || !other->receiver.callback == !party.receiver.callback) {
        waiting_.push_back(std::move(party));
        return;
      }
      met.splice(met.end(), waiting_, other);
    }
    if (party.receiver.callback) std::swap(party, met.front());
    Deliver(met.front().receiver, {}, party);
  }

  void Close(const TF_Status& status) {
    std::list<Party> left;
    {
      Lock lock(mutex_);
      if (closed_.code == TF_OK) closed_ = status;
      left.swap(waiting_);
    }
    for (const Party& party : left) {
      if (party.receiver.callback) Deliver(party.receiver, status, {});
    }
  }

  ~Rendezvous() override { Close({TF_CANCELLED, "the step ended before the tensor was sent"}); }

  Mutex mutex_;
  std::list<Party> waiting_;
  TF_Status closed_;
};

}  // namespace

void TF_CreatePluginResource(TF_OpKernelContext* ctx, const char* container, const char* name,
                             void* resource, Deleter deleter, TF_Status* status) {
  Guard(status, [&] {
    const Ref<Object> made = MakeRef<PluginResource>(resource, deleter);
    if (FindOrCreate(ctx, container, name, [&] { return made; }).get() != made.get()) {
      Fail(Code::kAlreadyExists, "the plugin resource '", Text(name), "' exists already");
    }
  });
}

void TF_LookupOrCreatePluginResource(TF_OpKernelContext* ctx, const char* container,
                                     const char* name, void** resource, void* (*create)(void*),
                                     void* create_argument, Deleter deleter, TF_Status* status) {
  Guard(status, [&] {
    Deref(resource) = nullptr;
    const Ref<Object> found = FindOrCreate(ctx, container, name, [&]() -> Ref<Object> {
      if (!create) Fail(Code::kNotFound, "there is no plugin resource '", Text(name), "'");
      return MakeRef<PluginResource>(create(create_argument), deleter);
    });
    *resource = ObjectCast<PluginResource>(found.get()).data();
  });
}

void TF_AddNVariant(TF_OpKernelContext* ctx, PluginArithmetic::AddFunction add, TF_Status* status) {
  Guard(status, [&] {
    TFC_REQUIRE(add, "the function that adds is null");
    PluginArithmetic arithmetic(ctx, add, nullptr);
    auto sum = Ref<Object>::Share(&VariantIn(ctx, 0));
    for (int i = 1; i < TF_NumInputs(ctx); ++i) sum = sum->Add(VariantIn(ctx, i));
    SetVariantOutput(ctx, std::move(sum));
  });
}

void TF_ZerosLikeVariant(TF_OpKernelContext* ctx, PluginArithmetic::ZerosFunction zeros,
                         TF_Status* status) {
  Guard(status, [&] {
    TFC_REQUIRE(zeros, "the function that writes zeros is null");
    PluginArithmetic arithmetic(ctx, nullptr, zeros);
    SetVariantOutput(ctx, VariantIn(ctx, 0).ZerosLike());
  });
}

TF_RendezvousThunk TF_GetRendezvous(TF_OpKernelContext* ctx) {
  Rendezvous* rendezvous = GuardOrNull(nullptr, [&] {
    ResourceManager& step = Deref(ctx).context.environment().step_resources();
    const Ref<Object> found = step.FindOrCreate(
        "", "plugin\nrendezvous", []() -> Ref<Object> { return MakeRef<Rendezvous>(); });
    return &ObjectCast<Rendezvous>(found.get());
  });
  return {rendezvous, Rendezvous::Send, Rendezvous::Receive, Rendezvous::Abort};
}
