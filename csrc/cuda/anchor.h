// The anchor kernel on the GPU.
#pragma once

#include "common/anchor.h"

namespace anchorkit::anchor {

// Queues the job on `stream` and returns at once.
void run_on_gpu(const Job& job, int device, uintptr_t stream);

}  // namespace anchorkit::anchor
