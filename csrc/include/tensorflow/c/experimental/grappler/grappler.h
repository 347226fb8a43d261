/* Graph optimizer plugins. A library that defines TF_InitGraph gets to rewrite, as a serialized
 * GraphDef, every computation that has a node on a device of its type.
 *
 * The runtime owns the TP_ structs and zeroes them; the plugin fills them in, `struct_size` too. */
#ifndef TFCORE_GRAPPLER_H_
#define TFCORE_GRAPPLER_H_

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_status.h"

#define GO_MAJOR 0
#define GO_MINOR 0
#define GO_PATCH 1

#ifdef __cplusplus
extern "C" {
#endif

/* The graph being optimized, with what must survive of it. Borrowed for one call. */
typedef struct TF_GrapplerItem TF_GrapplerItem;
typedef struct TF_GraphProperties TF_GraphProperties;
typedef struct TF_FunctionLibraryDefinition TF_FunctionLibraryDefinition;

typedef enum TF_TriState { TF_TriState_Default = 0, TF_TriState_Off, TF_TriState_On } TF_TriState;

/* Off keeps one of the runtime's own passes away from the graphs that the plugin sees. On cannot
 * overrule a user who has turned it off. tfcore has no pass for most of these. */
typedef struct TP_OptimizerConfigs {
  size_t struct_size;
  void* ext;
  TF_TriState disable_model_pruning;
  TF_TriState implementation_selector;
  TF_TriState function_optimization;
  TF_TriState common_subgraph_elimination; /* acted on */
  TF_TriState arithmetic_optimization;     /* acted on */
  TF_TriState debug_stripper;
  TF_TriState constant_folding; /* acted on */
  TF_TriState shape_optimization;
  TF_TriState auto_mixed_precision;
  TF_TriState auto_mixed_precision_onednn_bfloat16;
  TF_TriState auto_mixed_precision_mkl;
  TF_TriState pin_to_host_optimization;
  TF_TriState layout_optimizer;
  TF_TriState remapping;         /* acted on */
  TF_TriState loop_optimization; /* acted on */
  TF_TriState dependency_optimization;
  TF_TriState auto_parallel;
  TF_TriState memory_optimization;
  TF_TriState scoped_allocator_optimization;
} TP_OptimizerConfigs;
#define TP_OPTIMIZER_CONFIGS_STRUCT_SIZE \
  TF_OFFSET_OF_END(TP_OptimizerConfigs, scoped_allocator_optimization)

typedef struct TP_Optimizer {
  size_t struct_size;
  void* ext;
  /* Optional. Makes `state` before each graph; destroy_func gets it afterwards. */
  void* (*create_func)(void);
  /* Fills the empty `output`, with its deallocator. TF_ABORTED means "nothing to change". */
  void (*optimize_func)(void* state, const TF_Buffer* graph_def, const TF_GrapplerItem* item,
                        TF_Buffer* output, TF_Status* status);
  void (*destroy_func)(void* state);
} TP_Optimizer;
#define TP_OPTIMIZER_STRUCT_SIZE TF_OFFSET_OF_END(TP_Optimizer, destroy_func)

typedef struct TP_OptimizerRegistrationParams {
  size_t struct_size;
  void* ext;
  /* The runtime's version of this interface. */
  int32_t major_version;
  int32_t minor_version;
  int32_t patch_version;
  const char* device_type; /* such as "CPU"; a type has at most one optimizer */
  TP_OptimizerConfigs* optimizer_configs;
  TP_Optimizer* optimizer;
} TP_OptimizerRegistrationParams;
#define TP_OPTIMIZER_REGISTRATION_PARAMS_STRUCT_SIZE \
  TF_OFFSET_OF_END(TP_OptimizerRegistrationParams, optimizer)

/* The plugin defines this. */
TF_CAPI_EXPORT void TF_InitGraph(TP_OptimizerRegistrationParams* params, TF_Status* status);

/* Names of nodes that the output must still have. Ask for the sizes, then pass arrays of
 * `num_values` entries; values[i] will point into `storage`, and has no closing NUL. */
TF_CAPI_EXPORT void TF_GetNodesToPreserveListSize(const TF_GrapplerItem* item, int* num_values,
                                                  size_t* storage_size, TF_Status* status);
TF_CAPI_EXPORT void TF_GetNodesToPreserveList(const TF_GrapplerItem* item, char** values,
                                              size_t* lengths, int num_values, void* storage,
                                              size_t storage_size, TF_Status* status);
/* The same for what the graph is run for: `_Retval` nodes, or a session's "y:0" and targets. */
TF_CAPI_EXPORT void TF_GetFetchNodesListSize(const TF_GrapplerItem* item, int* num_values,
                                             size_t* storage_size, TF_Status* status);
TF_CAPI_EXPORT void TF_GetFetchNodesList(const TF_GrapplerItem* item, char** values,
                                         size_t* lengths, int num_values, void* storage,
                                         size_t storage_size, TF_Status* status);

/* Types, shapes and constant values of the item's tensors. Delete it before returning. */
TF_CAPI_EXPORT TF_GraphProperties* TF_NewGraphProperties(const TF_GrapplerItem* item);
TF_CAPI_EXPORT void TF_DeleteGraphProperties(TF_GraphProperties* properties);
/* Until this is called, every list is empty. Without `assume_valid_feeds`, what a session is fed
 * has an unknown shape. Inference is the same whether it is `aggressive` or not. */
TF_CAPI_EXPORT void TF_InferStatically(TF_GraphProperties* properties, TF_Bool assume_valid_feeds,
                                       TF_Bool aggressive, TF_Bool include_input_values,
                                       TF_Bool include_output_values, TF_Status* status);
/* A name that is no node's has empty lists. */
TF_CAPI_EXPORT void TF_GetInputPropertiesListSize(TF_GraphProperties* properties, const char* name,
                                                  int* num_values, TF_Status* status);
TF_CAPI_EXPORT void TF_GetOutputPropertiesListSize(TF_GraphProperties* properties, const char* name,
                                                   int* num_values, TF_Status* status);
/* Fills the caller's empty buffers with OpInfo.TensorProperties: dtype = 1, shape = 2, value = 3.
 */
TF_CAPI_EXPORT void TF_GetInputPropertiesList(TF_GraphProperties* properties, const char* name,
                                              TF_Buffer** buffers, int num_values,
                                              TF_Status* status);
TF_CAPI_EXPORT void TF_GetOutputPropertiesList(TF_GraphProperties* properties, const char* name,
                                               TF_Buffer** buffers, int num_values,
                                               TF_Status* status);

/* The functions of a GraphDef, together with all registered ops. */
TF_CAPI_EXPORT TF_FunctionLibraryDefinition* TF_NewFunctionLibraryDefinition(
    const TF_Buffer* graph_def, TF_Status* status);
TF_CAPI_EXPORT void TF_DeleteFunctionLibraryDefinition(TF_FunctionLibraryDefinition* library);
/* Fills the empty buffer with the OpDef of an op or a function. */
TF_CAPI_EXPORT void TF_LookUpOpDef(TF_FunctionLibraryDefinition* library, const char* name,
                                   TF_Buffer* op_def, TF_Status* status);

#ifdef __cplusplus
}
#endif
#endif
