// The collective ops on GPU tensors, through NCCL. A `nonccl` build leaves this file out.
#include <nccl.h>

#include <cstring>

#include "base/registry.h"
#include "nvidia/libraries.h"

namespace tfcore::gpu {
namespace {

constexpr Library kNccl{"NCCL", "libnccl.so.2", "nvidia-nccl-cu13==2.*", "nccl"};

void CheckNccl(ncclResult_t result, const char* call) {
  if (result == ncclSuccess) return;
  Fail(TF_INTERNAL, {call, " failed: ", TFC_IMPORTED(kNccl, ncclGetErrorString)(result),
                     "; NCCL_DEBUG=WARN shows more"});
}

#define TFC_NCCL(function, ...) CheckNccl(TFC_IMPORTED(kNccl, function)(__VA_ARGS__), #function)

struct Group {
  ncclComm_t communicator;
  int64_t rank, size;
  int card;
};

// By key. None is destroyed: that waits for the other ranks, which may be gone.
std::mutex groups_mutex;
std::map<int64_t, Group>& Groups() {
  static auto* const groups = new std::map<int64_t, Group>;
  return *groups;
}

void NewId(Context& ctx) {
  ncclUniqueId id;
  TFC_NCCL(ncclGetUniqueId, &id);
  std::memcpy(ctx.Output(0, {sizeof id}).memory, &id, sizeof id);
}

void JoinGroup(Context& ctx) {
  ncclUniqueId id;
  const Tensor given = ctx.Input(0);
  TFC_REQUIRE(given.size() == sizeof id, "the id must have ", sizeof id, " bytes, not ",
              given.size());
  std::memcpy(&id, given.memory, sizeof id);
  Group group{nullptr, ctx.Input(1).Int("rank"), ctx.Input(2).Int("group_size"), ctx.stream().card};
  const int64_t key = ctx.Input(3).Int("group_key");
  TFC_REQUIRE(group.rank >= 0 && group.rank < group.size, "a group of ", group.size,
              " has no rank ", group.rank);
  TFC_NCCL(ncclCommInitRank, &group.communicator, static_cast<int>(group.size), id,
           static_cast<int>(group.rank));
  const std::lock_guard lock(groups_mutex);
  Groups()[key] = group;
}

// From the inputs group_size and group_key, which start at `first`. A process that is alone need
// not have joined, and then has no communicator.
Group GroupOf(Context& ctx, int first) {
  const int64_t size = ctx.Input(first).Int("group_size");
  const int64_t key = ctx.Input(first + 1).Int("group_key");
  const std::lock_guard lock(groups_mutex);
  const auto found = Groups().find(key);
  if (found != Groups().end() && found->second.size == size &&
      found->second.card == ctx.stream().card)
    return found->second;
  if (size == 1) return {nullptr, 0, 1, ctx.stream().card};
  Fail(TF_FAILED_PRECONDITION,
       {"this GPU has joined no group ", key, " of ", size,
        " processes: use a MultiWorkerMirroredStrategy, or run the op under tf.device('CPU')"});
}

ncclDataType_t NcclTypeOf(const Tensor& tensor) {
  switch (tensor.type) {
    case TF_FLOAT:
      return ncclFloat32;
    case TF_DOUBLE:
      return ncclFloat64;
    case TF_HALF:
      return ncclFloat16;
    case TF_BFLOAT16:
      return ncclBfloat16;
    case TF_INT64:
      return ncclInt64;
    default:
      return ncclUint8;  // bool
  }
}

template <bool kScatters>
class ReduceAcross {
 public:
  explicit ReduceAcross(Attrs attrs) {
    const std::string merge = attrs.String("merge_op");
    op_ = merge == "Add" ? ncclSum : merge == "Mul" ? ncclProd : merge == "Min" ? ncclMin : ncclMax;
    divides_ = attrs.String("final_op") == "Div";
    if (divides_ && op_ == ncclSum) op_ = ncclAvg;
  }

  void operator()(Context& ctx) const {
    const Tensor input = ctx.Input(0);
    const Group group = GroupOf(ctx, 1);
    if (divides_ && op_ != ncclAvg && group.size > 1)
      Fail(TF_UNIMPLEMENTED, {"NCCL divides only sums; run this op on the CPU"});
    Dims dims = input.dims;
    if (kScatters) {
      TFC_REQUIRE(!dims.empty() && dims[0] % group.size == 0, "axis 0 of shape ", dims,
                  " does not divide among ", group.size, " processes");
      dims[0] /= group.size;
    }
    if (!group.communicator || input.size() == 0) {
      return dims == input.dims ? ctx.SetOutput(0, input) : void(ctx.Output(0, dims));
    }
    const Tensor output = ctx.Output(0, dims);
    const auto reduce =
        kScatters ? TFC_IMPORTED(kNccl, ncclReduceScatter) : TFC_IMPORTED(kNccl, ncclAllReduce);
    CheckNccl(reduce(input.memory, output.memory, output.size(), NcclTypeOf(input), op_,
                     group.communicator, ctx.stream().handle),
              kScatters ? "ncclReduceScatter" : "ncclAllReduce");
  }

 private:
  ncclRedOp_t op_;
  bool divides_;
};

void GatherAcross(Context& ctx) {
  const Tensor input = ctx.Input(0);
  const Group group = GroupOf(ctx, 1);
  TFC_REQUIRE(input.rank() > 0, "a scalar cannot be gathered");
  if (!group.communicator) return ctx.SetOutput(0, input);
  Dims dims = input.dims;
  dims[0] = CheckedMul(dims[0], group.size);
  const Tensor output = ctx.Output(0, dims);
  if (input.size() == 0) return;
  TFC_NCCL(ncclAllGather, input.memory, output.memory, input.size(), NcclTypeOf(input),
           group.communicator, ctx.stream().handle);
}

// In place, from rank 0.
void BroadcastAcross(Context& ctx, const Group& group, const Tensor& tensor) {
  if (!group.communicator || tensor.size() == 0) return;
  TFC_NCCL(ncclBroadcast, tensor.memory, tensor.memory, tensor.size(), NcclTypeOf(tensor), 0,
           group.communicator, ctx.stream().handle);
}

void Send(Context& ctx) {
  const Tensor input = ctx.Input(0);
  const Group group = GroupOf(ctx, 1);
  TFC_REQUIRE(group.rank == 0, "on a GPU only rank 0 may send, and this is rank ", group.rank);
  BroadcastAcross(ctx, group, input);
  ctx.SetOutput(0, input);
}

void Receive(Context& ctx) {
  const Group group = GroupOf(ctx, 0);
  TFC_REQUIRE(group.rank != 0, "on a GPU rank 0 sends, so it cannot receive");
  BroadcastAcross(ctx, group, ctx.Output(0, ctx.Input(3).Vector("shape")));
}

}  // namespace

void RegisterCollectiveKernels() {
  const Types numbers = {TF_FLOAT, TF_DOUBLE, TF_HALF, TF_BFLOAT16, TF_INT64};
  const Types gathered = {TF_FLOAT, TF_DOUBLE, TF_HALF, TF_INT64};
  const Types sent = {TF_FLOAT, TF_DOUBLE, TF_HALF, TF_INT64, TF_BOOL};
  const HostArguments keys = {"group_size", "group_key", "instance_key"};
  Register<NewId>("_CollectiveNewId", {}, {"id"});
  Register<JoinGroup>("_CollectiveJoin", {}, {"id", "rank", "group_size", "group_key"});
  Register<ReduceAcross<false>>("CollectiveReduceV2", {{"T", numbers}}, keys);
  Register<ReduceAcross<true>>("CollectiveReduceScatterV2", {{"T", numbers}}, keys);
  Register<GatherAcross>("CollectiveGatherV2", {{"T", gathered}}, keys);
  Register<Send>("CollectiveBcastSendV2", {{"T", sent}}, keys);
  Register<Receive>("CollectiveBcastRecvV2", {{"T", sent}},
                    {"group_size", "group_key", "instance_key", "shape"});
}

}  // namespace tfcore::gpu
