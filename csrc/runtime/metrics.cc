#include "runtime/metrics.h"

namespace tfcore {

const RuntimeMetrics& RuntimeMetrics::Get() {
  static const RuntimeMetrics metrics;
  return metrics;
}

}  // namespace tfcore
