// What tfcore/monitoring.py needs of base/metrics.h.
#pragma once

#include "python/support.h"

namespace tfcore::python {

void BindMonitoring(PyObject* module);

}  // namespace tfcore::python
