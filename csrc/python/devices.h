#pragma once

#include "python/support.h"

namespace tfcore::python {

// Adds the functions behind tf.device, tf.config and tf.profiler.
void BindDevices(PyObject* module);

}  // namespace tfcore::python
