// The messages of TensorFlow's files, as data. Each is a keyword, a name and its members:
//
//   name=1:T      a field          name=1:T[]        a repeated field
//   name=1:T[K]   a map from K     name=1:T|group    a member of a oneof
//
// Type names resolve as in protobuf, from the innermost scope outwards. KerasMetadata and Timeline
// are our names for the parts of keras_metadata.pb and of an XSpace that we read. A test compares
// the rest with TensorFlow.
#include "proto/schema.h"

namespace tfcore::proto {

const char kSchemaTable[] =
    // Tensors
    R"(
enum DataType DT_INVALID=0 DT_FLOAT=1 DT_DOUBLE=2 DT_INT32=3 DT_UINT8=4 DT_INT16=5 DT_INT8=6
  DT_STRING=7 DT_COMPLEX64=8 DT_INT64=9 DT_BOOL=10 DT_QINT8=11 DT_QUINT8=12 DT_QINT32=13
  DT_BFLOAT16=14 DT_QINT16=15 DT_QUINT16=16 DT_UINT16=17 DT_COMPLEX128=18 DT_HALF=19 DT_RESOURCE=20
  DT_VARIANT=21 DT_UINT32=22 DT_UINT64=23 DT_FLOAT8_E5M2=24 DT_FLOAT8_E4M3FN=25
  DT_FLOAT8_E4M3FNUZ=26 DT_FLOAT8_E4M3B11FNUZ=27 DT_FLOAT8_E5M2FNUZ=28 DT_INT4=29 DT_UINT4=30
  DT_INT2=31 DT_UINT2=32 DT_FLOAT4_E2M1FN=33 DT_FLOAT_REF=101 DT_DOUBLE_REF=102 DT_INT32_REF=103
  DT_UINT8_REF=104 DT_INT16_REF=105 DT_INT8_REF=106 DT_STRING_REF=107 DT_COMPLEX64_REF=108
  DT_INT64_REF=109 DT_BOOL_REF=110 DT_QINT8_REF=111 DT_QUINT8_REF=112 DT_QINT32_REF=113
  DT_BFLOAT16_REF=114 DT_QINT16_REF=115 DT_QUINT16_REF=116 DT_UINT16_REF=117 DT_COMPLEX128_REF=118
  DT_HALF_REF=119 DT_RESOURCE_REF=120 DT_VARIANT_REF=121 DT_UINT32_REF=122 DT_UINT64_REF=123
  DT_FLOAT8_E5M2_REF=124 DT_FLOAT8_E4M3FN_REF=125 DT_FLOAT8_E4M3FNUZ_REF=126
  DT_FLOAT8_E4M3B11FNUZ_REF=127 DT_FLOAT8_E5M2FNUZ_REF=128 DT_INT4_REF=129 DT_UINT4_REF=130
  DT_INT2_REF=131 DT_UINT2_REF=132 DT_FLOAT4_E2M1FN_REF=133
message TensorShapeProto dim=2:Dim[] unknown_rank=3:bool
message TensorShapeProto.Dim size=1:int64 name=2:string
message TensorProto dtype=1:DataType tensor_shape=2:TensorShapeProto version_number=3:int32
  tensor_content=4:bytes half_val=13:int32[] float_val=5:float[] double_val=6:double[]
  int_val=7:int32[] string_val=8:bytes[] scomplex_val=9:float[] int64_val=10:int64[]
  bool_val=11:bool[] dcomplex_val=12:double[] resource_handle_val=14:ResourceHandleProto[]
  variant_val=15:VariantTensorDataProto[] uint32_val=16:uint32[] uint64_val=17:uint64[]
  float8_val=18:bytes
message ResourceHandleProto device=1:string container=2:string name=3:string hash_code=4:uint64
  maybe_type_name=5:string dtypes_and_shapes=6:DtypeAndShape[]
message ResourceHandleProto.DtypeAndShape dtype=1:DataType shape=2:TensorShapeProto
message VariantTensorDataProto type_name=1:string metadata=2:bytes tensors=3:TensorProto[]
message FullTypeDef type_id=1:FullTypeId args=2:FullTypeDef[] s=3:string|attr i=4:int64|attr
enum FullTypeId TFT_UNSET=0 TFT_VAR=1 TFT_ANY=2 TFT_PRODUCT=3 TFT_NAMED=4 TFT_FOR_EACH=20
  TFT_CALLABLE=100 TFT_TENSOR=1000 TFT_ARRAY=1001 TFT_OPTIONAL=1002 TFT_LITERAL=1003
  TFT_ENCODED=1004 TFT_SHAPE_TENSOR=1005 TFT_BOOL=200 TFT_UINT8=201 TFT_UINT16=202 TFT_UINT32=203
  TFT_UINT64=204 TFT_INT8=205 TFT_INT16=206 TFT_INT32=207 TFT_INT64=208 TFT_HALF=209 TFT_FLOAT=210
  TFT_DOUBLE=211 TFT_BFLOAT16=215 TFT_COMPLEX64=212 TFT_COMPLEX128=213 TFT_STRING=214
  TFT_DATASET=10102 TFT_RAGGED=10103 TFT_ITERATOR=10104 TFT_MUTEX_LOCK=10202
  TFT_LEGACY_VARIANT=10203
message google.protobuf.Any type_url=1:string value=2:bytes
message google.protobuf.BoolValue value=1:bool
)"
    // Graphs
    R"(
message AttrValue s=2:bytes|value i=3:int64|value f=4:float|value b=5:bool|value
  type=6:DataType|value shape=7:TensorShapeProto|value tensor=8:TensorProto|value
  list=1:ListValue|value func=10:NameAttrList|value placeholder=9:string|value
message AttrValue.ListValue s=2:bytes[] i=3:int64[] f=4:float[] b=5:bool[] type=6:DataType[]
  shape=7:TensorShapeProto[] tensor=8:TensorProto[] func=9:NameAttrList[]
message NameAttrList name=1:string attr=2:AttrValue[string]
message OpList op=1:OpDef[]
message OpDef name=1:string input_arg=2:ArgDef[] output_arg=3:ArgDef[] control_output=20:string[]
  attr=4:AttrDef[] deprecation=8:OpDeprecation summary=5:string description=6:string
  is_commutative=18:bool is_aggregate=16:bool is_stateful=17:bool allows_uninitialized_input=19:bool
  is_distributed_communication=21:bool
message OpDef.ArgDef name=1:string description=2:string type=3:DataType type_attr=4:string
  number_attr=5:string type_list_attr=6:string handle_data=7:ResourceHandleProto.DtypeAndShape[]
  is_ref=16:bool experimental_full_type=17:FullTypeDef
message OpDef.AttrDef name=1:string type=2:string default_value=3:AttrValue description=4:string
  has_minimum=5:bool minimum=6:int64 allowed_values=7:AttrValue
message OpDeprecation version=1:int32 explanation=2:string
message GraphDef node=1:NodeDef[] versions=4:VersionDef version=3:int32 library=2:FunctionDefLibrary
  debug_info=5:GraphDebugInfo
message NodeDef name=1:string op=2:string input=3:string[] device=4:string attr=5:AttrValue[string]
  experimental_debug_info=6:ExperimentalDebugInfo experimental_type=7:FullTypeDef
message NodeDef.ExperimentalDebugInfo original_node_names=1:string[] original_func_names=2:string[]
message VersionDef producer=1:int32 min_consumer=2:int32 bad_consumers=3:int32[]
message FunctionDefLibrary function=1:FunctionDef[] gradient=2:GradientDef[]
  registered_gradients=3:RegisteredGradient[]
message FunctionDef signature=1:OpDef attr=5:AttrValue[string] arg_attr=7:ArgAttrs[uint32]
  resource_arg_unique_id=8:uint32[uint32] node_def=3:NodeDef[] ret=4:string[string]
  control_ret=6:string[string]
message FunctionDef.ArgAttrs attr=1:AttrValue[string]
message GradientDef function_name=1:string gradient_func=2:string
message RegisteredGradient gradient_func=1:string registered_op_type=2:string
message GraphDebugInfo files=1:string[] frames_by_id=4:FileLineCol[fixed64]
  traces_by_id=6:StackTrace[fixed64] traces=2:StackTrace[string] name_to_trace_id=5:fixed64[string]
message GraphDebugInfo.FileLineCol file_index=1:int32 line=2:int32 col=3:int32 func=4:string
  code=5:string
message GraphDebugInfo.StackTrace file_line_cols=1:FileLineCol[] frame_id=2:fixed64[]
)"
    // How ops appear in a language's API
    R"(
message ApiDefs op=1:ApiDef[]
message ApiDef graph_op_name=1:string deprecation_message=12:string deprecation_version=13:int32
  visibility=2:Visibility endpoint=3:Endpoint[] in_arg=4:Arg[] out_arg=5:Arg[] arg_order=11:string[]
  attr=6:Attr[] summary=7:string description=8:string description_prefix=9:string
  description_suffix=10:string
enum ApiDef.Visibility DEFAULT_VISIBILITY=0 VISIBLE=1 SKIP=2 HIDDEN=3
message ApiDef.Endpoint name=1:string deprecated=3:bool deprecation_version=4:int32
message ApiDef.Arg name=1:string rename_to=2:string description=3:string
message ApiDef.Attr name=1:string rename_to=2:string default_value=3:AttrValue description=4:string
)"
    // SavedModels
    R"(
message SavedModel saved_model_schema_version=1:int64 meta_graphs=2:MetaGraphDef[]
message MetaGraphDef meta_info_def=1:MetaInfoDef graph_def=2:GraphDef saver_def=3:SaverDef
  collection_def=4:CollectionDef[string] signature_def=5:SignatureDef[string]
  asset_file_def=6:AssetFileDef[] object_graph_def=7:SavedObjectGraph
message MetaGraphDef.MetaInfoDef meta_graph_version=1:string stripped_op_list=2:OpList
  any_info=3:google.protobuf.Any tags=4:string[] tensorflow_version=5:string
  tensorflow_git_version=6:string stripped_default_attrs=7:bool function_aliases=8:string[string]
message SaverDef filename_tensor_name=1:string save_tensor_name=2:string restore_op_name=3:string
  max_to_keep=4:int32 sharded=5:bool keep_checkpoint_every_n_hours=6:float
  version=7:CheckpointFormatVersion
enum SaverDef.CheckpointFormatVersion LEGACY=0 V1=1 V2=2
message CollectionDef node_list=1:NodeList|kind bytes_list=2:BytesList|kind
  int64_list=3:Int64List|kind float_list=4:FloatList|kind any_list=5:AnyList|kind
message CollectionDef.AnyList value=1:google.protobuf.Any[]
message CollectionDef.BytesList value=1:bytes[]
message CollectionDef.FloatList value=1:float[]
message CollectionDef.Int64List value=1:int64[]
message CollectionDef.NodeList value=1:string[]
message SignatureDef inputs=1:TensorInfo[string] outputs=2:TensorInfo[string] method_name=3:string
  defaults=4:TensorProto[string]
message TensorInfo name=1:string|encoding coo_sparse=4:CooSparse|encoding
  composite_tensor=5:CompositeTensor|encoding dtype=2:DataType tensor_shape=3:TensorShapeProto
message TensorInfo.CompositeTensor type_spec=1:TypeSpecProto components=2:TensorInfo[]
message TensorInfo.CooSparse values_tensor_name=1:string indices_tensor_name=2:string
  dense_shape_tensor_name=3:string
message AssetFileDef tensor_info=1:TensorInfo filename=2:string
message VariableDef variable_name=1:string initial_value_name=6:string initializer_name=2:string
  snapshot_name=3:string save_slice_info_def=4:SaveSliceInfoDef is_resource=5:bool trainable=7:bool
  synchronization=8:VariableSynchronization aggregation=9:VariableAggregation
message SaveSliceInfoDef full_name=1:string full_shape=2:int64[] var_offset=3:int64[]
  var_shape=4:int64[]
enum VariableSynchronization VARIABLE_SYNCHRONIZATION_AUTO=0 VARIABLE_SYNCHRONIZATION_NONE=1
  VARIABLE_SYNCHRONIZATION_ON_WRITE=2 VARIABLE_SYNCHRONIZATION_ON_READ=3
enum VariableAggregation VARIABLE_AGGREGATION_NONE=0 VARIABLE_AGGREGATION_SUM=1
  VARIABLE_AGGREGATION_MEAN=2 VARIABLE_AGGREGATION_ONLY_FIRST_REPLICA=3
message KerasMetadata nodes=1:Node[]
message KerasMetadata.Node node_id=2:int32 metadata=5:string
message Timeline planes=1:Plane[]
message Timeline.Plane name=2:string lines=3:Line[] events=4:Named[int64] stats=5:Named[int64]
message Timeline.Named name=2:string
message Timeline.Line name=2:string start_ns=3:int64 events=4:Event[]
message Timeline.Event id=1:int64 offset_ps=2:int64 duration_ps=3:int64 stats=4:Stat[]
message Timeline.Stat id=1:int64 real=2:double|value natural=3:uint64|value whole=4:int64|value
  text=5:string|value reference=7:uint64|value
)"
    // Object graphs
    R"(
message SavedObjectGraph nodes=1:SavedObject[] concrete_functions=2:SavedConcreteFunction[string]
message SavedObject children=1:TrackableObjectGraph.TrackableObject.ObjectReference[]
  dependencies=15:TrackableObjectGraph.TrackableObject.ObjectReference[]
  slot_variables=3:TrackableObjectGraph.TrackableObject.SlotVariableReference[]
  user_object=4:SavedUserObject|kind asset=5:SavedAsset|kind function=6:SavedFunction|kind
  variable=7:SavedVariable|kind bare_concrete_function=8:SavedBareConcreteFunction|kind
  constant=9:SavedConstant|kind resource=10:SavedResource|kind
  captured_tensor=12:CapturedTensor|kind saveable_objects=11:SaveableObject[string]
  registered_name=13:string serialized_user_proto=14:google.protobuf.Any registered_saver=16:string
message SavedUserObject identifier=1:string version=2:VersionDef metadata=3:string
message SavedAsset asset_file_def_index=1:int32
message SavedFunction concrete_functions=1:string[] function_spec=2:FunctionSpec
message FunctionSpec fullargspec=1:StructuredValue is_method=2:bool
  input_signature=5:StructuredValue jit_compile=6:JitCompile
enum FunctionSpec.JitCompile DEFAULT=0 ON=1 OFF=2
message SavedVariable dtype=1:DataType shape=2:TensorShapeProto trainable=3:bool
  synchronization=4:VariableSynchronization aggregation=5:VariableAggregation name=6:string
  device=7:string experimental_distributed_variable_components=8:SavedVariable[]
message SavedBareConcreteFunction concrete_function_name=1:string argument_keywords=2:string[]
  allowed_positional_arguments=3:int64 function_spec=4:FunctionSpec
message SavedConstant operation=1:string
message SavedResource device=1:string
message CapturedTensor name=1:string concrete_function=2:string
message SaveableObject save_function=2:int32 restore_function=3:int32
message SavedConcreteFunction bound_inputs=2:int32[] canonicalized_input_signature=3:StructuredValue
  output_signature=4:StructuredValue
message TrackableObjectGraph nodes=1:TrackableObject[]
message TrackableObjectGraph.TrackableObject children=1:ObjectReference[]
  attributes=2:SerializedTensor[] slot_variables=3:SlotVariableReference[]
  registered_saver=4:RegisteredSaver has_checkpoint_values=5:google.protobuf.BoolValue
message TrackableObjectGraph.TrackableObject.ObjectReference node_id=1:int32 local_name=2:string
message TrackableObjectGraph.TrackableObject.SerializedTensor name=1:string full_name=2:string
  checkpoint_key=3:string
message TrackableObjectGraph.TrackableObject.SlotVariableReference original_variable_node_id=1:int32
  slot_name=2:string slot_variable_node_id=3:int32
message RegisteredSaver name=1:string object_name=2:string
)"
    // Nested values
    R"(
message StructuredValue none_value=1:NoneValue|kind float64_value=11:double|kind
  int64_value=12:sint64|kind string_value=13:string|kind bool_value=14:bool|kind
  tensor_shape_value=31:TensorShapeProto|kind tensor_dtype_value=32:DataType|kind
  tensor_spec_value=33:TensorSpecProto|kind type_spec_value=34:TypeSpecProto|kind
  bounded_tensor_spec_value=35:BoundedTensorSpecProto|kind list_value=51:ListValue|kind
  tuple_value=52:TupleValue|kind dict_value=53:DictValue|kind
  named_tuple_value=54:NamedTupleValue|kind tensor_value=55:TensorProto|kind
  numpy_value=56:TensorProto|kind
message NoneValue
message TensorSpecProto name=1:string shape=2:TensorShapeProto dtype=3:DataType
message BoundedTensorSpecProto name=1:string shape=2:TensorShapeProto dtype=3:DataType
  minimum=4:TensorProto maximum=5:TensorProto
message TypeSpecProto type_spec_class=1:TypeSpecClass type_state=2:StructuredValue
  type_spec_class_name=3:string num_flat_components=4:int32
enum TypeSpecProto.TypeSpecClass UNKNOWN=0 SPARSE_TENSOR_SPEC=1 INDEXED_SLICES_SPEC=2
  RAGGED_TENSOR_SPEC=3 TENSOR_ARRAY_SPEC=4 DATA_DATASET_SPEC=5 DATA_ITERATOR_SPEC=6 OPTIONAL_SPEC=7
  PER_REPLICA_SPEC=8 VARIABLE_SPEC=9 ROW_PARTITION_SPEC=10 REGISTERED_TYPE_SPEC=12
  EXTENSION_TYPE_SPEC=13
message ListValue values=1:StructuredValue[]
message TupleValue values=1:StructuredValue[]
message DictValue fields=1:StructuredValue[string]
message NamedTupleValue name=1:string values=2:PairValue[]
message PairValue key=1:string value=2:StructuredValue
)"
    // Checkpoints
    R"(
message CheckpointState model_checkpoint_path=1:string all_model_checkpoint_paths=2:string[]
  all_model_checkpoint_timestamps=3:double[] last_preserved_timestamp=4:double
message BundleHeaderProto num_shards=1:int32 endianness=2:Endianness version=3:VersionDef
enum BundleHeaderProto.Endianness LITTLE=0 BIG=1
message BundleEntryProto dtype=1:DataType shape=2:TensorShapeProto shard_id=3:int32 offset=4:int64
  size=5:int64 crc32c=6:fixed32 slices=7:TensorSliceProto[]
message TensorSliceProto extent=1:Extent[]
message TensorSliceProto.Extent start=1:int64 length=2:int64|has_length_hack
message SavedTensorSlices meta=1:SavedTensorSliceMeta data=2:SavedSlice
message SavedTensorSliceMeta tensor=1:SavedSliceMeta[] versions=2:VersionDef
message SavedSliceMeta name=1:string shape=2:TensorShapeProto type=3:DataType
  slice=4:TensorSliceProto[]
message SavedSlice name=1:string slice=2:TensorSliceProto data=3:TensorProto
)"
    // Examples
    R"(
message Example features=1:Features
message Features feature=1:Feature[string]
message Feature bytes_list=1:BytesList|kind float_list=2:FloatList|kind int64_list=3:Int64List|kind
message BytesList value=1:bytes[]
message FloatList value=1:float[]
message Int64List value=1:int64[]
message SequenceExample context=1:Features feature_lists=2:FeatureLists
message FeatureLists feature_list=1:FeatureList[string]
message FeatureList feature=1:Feature[]
)"
    // Session options
    R"(
message ConfigProto device_count=1:int32[string] intra_op_parallelism_threads=2:int32
  inter_op_parallelism_threads=5:int32 use_per_session_threads=9:bool
  session_inter_op_thread_pool=12:ThreadPoolOptionProto[] placement_period=3:int32
  device_filters=4:string[] gpu_options=6:GPUOptions pluggable_device_options=18:GPUOptions
  allow_soft_placement=7:bool log_device_placement=8:bool graph_options=10:GraphOptions
  operation_timeout_in_ms=11:int64 rpc_options=13:RPCOptions cluster_def=14:ClusterDef
  isolate_session_state=15:bool share_cluster_devices_in_session=17:bool
  experimental=16:Experimental
message ConfigProto.Experimental collective_group_leader=1:string executor_type=3:string
  recv_buf_max_chunk=4:int32 use_numa_affinity=5:bool
  collective_deterministic_sequential_execution=6:bool collective_nccl=7:bool
  share_session_state_in_clusterspec_propagation=8:bool disable_thread_spinning=9:bool
  share_cluster_devices_in_session=10:bool session_metadata=11:SessionMetadata
  optimize_for_static_graph=12:bool enable_mlir_bridge=13:bool
  mlir_bridge_rollout=17:MlirBridgeRollout enable_mlir_graph_optimization=16:bool
  disable_output_partition_graphs=14:bool xla_fusion_autotuner_thresh=15:int64 use_tfrt=18:bool
  enable_multi_host=27:bool tfrt_use_ifrt=32:bool backend_server_port=28:int32 target_tpu=29:bool
  target_gpu=30:bool stream_merge_threshold=31:int32 disable_functional_ops_lowering=21:bool
  xla_prefer_single_graph_cluster=22:bool coordination_config=23:CoordinationServiceConfig
  disable_optimize_for_static_graph=24:bool disable_eager_executor_streaming_enqueue=26:bool
  finalize_function_library_runtime=33:bool finalize_resource_manager=34:bool
  tf2xla_dump_dir=35:string online_cost_analysis=36:bool
enum ConfigProto.Experimental.MlirBridgeRollout MLIR_BRIDGE_ROLLOUT_UNSPECIFIED=0
  MLIR_BRIDGE_ROLLOUT_ENABLED=1 MLIR_BRIDGE_ROLLOUT_DISABLED=2
message ThreadPoolOptionProto num_threads=1:int32 global_name=2:string
message GPUOptions per_process_gpu_memory_fraction=1:double allow_growth=4:bool
  allocator_type=2:string deferred_deletion_bytes=3:int64 visible_device_list=5:string
  polling_active_delay_usecs=6:int32 polling_inactive_delay_msecs=7:int32
  force_gpu_compatible=8:bool experimental=9:Experimental
message GPUOptions.Experimental virtual_devices=1:VirtualDevices[]
  num_virtual_devices_per_gpu=15:int32 use_unified_memory=2:bool num_dev_to_dev_copy_streams=3:int32
  collective_ring_order=4:string timestamped_allocator=5:bool kernel_tracker_max_interval=7:int32
  kernel_tracker_max_bytes=8:int32 kernel_tracker_max_pending=9:int32
  internal_fragmentation_fraction=10:double use_cuda_malloc_async=11:bool
  disallow_retry_on_allocation_failure=12:bool gpu_host_mem_limit_in_mb=13:float
  gpu_host_mem_disallow_growth=14:bool gpu_system_memory_size_in_mb=16:int32
  populate_pjrt_gpu_client_creation_info=17:bool node_id=18:int32
  stream_merge_options=19:StreamMergeOptions
message GPUOptions.Experimental.StreamMergeOptions merge_host_to_device_stream=1:bool
  merge_device_to_host_stream=2:bool merge_device_to_device_stream=3:bool
message GPUOptions.Experimental.VirtualDevices memory_limit_mb=1:float[] priority=2:int32[]
  device_ordinal=3:int32[]
message GraphOptions enable_recv_scheduling=2:bool optimizer_options=3:OptimizerOptions
  build_cost_model=4:int64 build_cost_model_after=9:int64 infer_shapes=5:bool
  place_pruned_graph=6:bool enable_bfloat16_sendrecv=7:bool timeline_step=8:int32
  rewrite_options=10:RewriterConfig
message OptimizerOptions do_common_subexpression_elimination=1:bool do_constant_folding=2:bool
  max_folded_constant_in_bytes=6:int64 do_function_inlining=4:bool opt_level=3:Level
  global_jit_level=5:GlobalJitLevel cpu_global_jit=7:bool
enum OptimizerOptions.GlobalJitLevel DEFAULT=0 OFF=-1 ON_1=1 ON_2=2
enum OptimizerOptions.Level L1=0 L0=-1
message RewriterConfig cpu_layout_conversion=50:CpuLayout layout_optimizer=1:Toggle
  constant_folding=3:Toggle shape_optimization=13:Toggle remapping=14:Toggle
  common_subgraph_elimination=24:Toggle arithmetic_optimization=7:Toggle
  dependency_optimization=8:Toggle loop_optimization=9:Toggle function_optimization=10:Toggle
  debug_stripper=11:Toggle disable_model_pruning=2:bool scoped_allocator_optimization=15:Toggle
  pin_to_host_optimization=18:Toggle implementation_selector=22:Toggle
  auto_mixed_precision=23:Toggle auto_mixed_precision_mkl=25:Toggle
  auto_mixed_precision_onednn_bfloat16=31:Toggle auto_mixed_precision_cpu=29:Toggle
  disable_meta_optimizer=19:bool disable_tfg_optimizer=32:bool use_plugin_optimizers=28:Toggle
  experimental_conditional_code_motion=30:Toggle meta_optimizer_iterations=12:NumIterationsType
  min_graph_nodes=17:int32 experimental_disable_compressed_tensor_optimization=26:bool
  experimental_disable_folding_quantization_emulation=27:bool memory_optimization=4:MemOptType
  memory_optimizer_target_node_name_scope=6:string meta_optimizer_timeout_ms=20:int64
  auto_parallel=5:AutoParallelOptions fail_on_optimizer_errors=21:bool
  scoped_allocator_opts=16:ScopedAllocatorOptions optimizers=100:string[]
  custom_optimizers=200:CustomGraphOptimizer[] inter_optimizer_verifier_config=300:VerifierConfig
  post_optimization_verifier_config=301:VerifierConfig
enum RewriterConfig.CpuLayout NO_CONVERSION_ON_CPU=0 NCHW_TO_NHWC=1 NHWC_TO_NCHW=2
message RewriterConfig.CustomGraphOptimizer name=1:string parameter_map=2:AttrValue[string]
enum RewriterConfig.MemOptType DEFAULT_MEM_OPT=0 NO_MEM_OPT=1 MANUAL=2 SWAPPING_HEURISTICS=4
  RECOMPUTATION_HEURISTICS=5 SCHEDULING_HEURISTICS=6 HEURISTICS=3
enum RewriterConfig.NumIterationsType DEFAULT_NUM_ITERS=0 ONE=1 TWO=2
enum RewriterConfig.Toggle DEFAULT=0 ON=1 OFF=2 AGGRESSIVE=3 EXPERIMENTAL_MLIR=4 EXPERIMENTAL_BOTH=5
message AutoParallelOptions enable=1:bool num_replicas=2:int32
message ScopedAllocatorOptions enable_op=1:string[]
message VerifierConfig verification_timeout_in_ms=1:int64 structure_verifier=2:Toggle
enum VerifierConfig.Toggle DEFAULT=0 ON=1 OFF=2
message RPCOptions use_rpc_for_inprocess_master=1:bool compression_algorithm=2:string
  compression_level=3:int32 cache_rpc_response=4:bool disable_session_connection_sharing=5:bool
  num_channels_per_target=6:int32
message ClusterDef job=1:JobDef[]
message JobDef name=1:string tasks=2:string[int32]
message SessionMetadata name=1:string version=2:int64
message CoordinationServiceConfig service_type=1:string service_leader=2:string
  enable_health_check=3:bool cluster_register_timeout_in_ms=4:int64
  cluster_register_with_barrier=14:bool heartbeat_timeout_in_ms=5:int64
  coordinated_job_list=10:CoordinatedJob[] shutdown_barrier_timeout_in_ms=7:int64
  agent_destruction_without_shutdown=8:bool recoverable_jobs=9:string[]
  allow_new_incarnation_to_reconnect=11:bool force_disable=12:bool
  poll_for_error_from_service_at_startup=13:bool
message CoordinatedJob name=1:string num_tasks=2:int32
)";

}  // namespace tfcore::proto
