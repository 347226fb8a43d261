/* Wrappers of the C API, such as tfjs-node, get TF_TString from this path. */
#include "tensorflow/core/platform/ctstring.h"
