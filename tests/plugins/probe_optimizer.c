/* An optimizer that hands its work to a function that the test sets through ctypes. */
#include "tensorflow/c/experimental/grappler/grappler.h"

TF_CAPI_EXPORT void (*optimize)(const TF_Buffer*, const TF_GrapplerItem*, TF_Buffer*, TF_Status*);
TF_CAPI_EXPORT int created, destroyed;

static void* Create(void) {
  ++created;
  return &destroyed;
}

static void Optimize(void* state, const TF_Buffer* input, const TF_GrapplerItem* item,
                     TF_Buffer* output, TF_Status* status) {
  if (state == &destroyed && optimize) {
    optimize(input, item, output, status);
  } else {
    TF_SetStatus(status, TF_ABORTED, "nothing to do");
  }
}

static void Destroy(void* state) { ++*(int*)state; }

#ifndef CHANGES
#define CHANGES
#endif

void TF_InitGraph(TP_OptimizerRegistrationParams* params, TF_Status* status) {
  params->device_type = "CPU";
  *params->optimizer = (TP_Optimizer){TP_OPTIMIZER_STRUCT_SIZE, NULL, Create, Optimize, Destroy};
  CHANGES;
}
