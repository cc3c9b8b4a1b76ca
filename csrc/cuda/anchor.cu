#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

#include "cuda/anchor.h"

namespace anchorkit::anchor {
namespace {

constexpr size_t kMaxSharedBytes = 48 << 10;

struct Warp {
  static constexpr int kLanes = 32;
  __device__ int lane() const { return threadIdx.x; }
  __device__ void sync() const { __syncwarp(); }
};

// A warp makes a row. Its scratch is in shared memory, unless the rows are too long for that.
__global__ void __launch_bounds__(Warp::kLanes) anchor_rows(Job job, int32_t* spill) {
  extern __shared__ int32_t shared[];
  int32_t* scratch = spill ? spill + blockIdx.x * kScratchArrays * job.scratch_stride() : shared;
  make_row(Warp{}, job, blockIdx.x, scratch);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("anchoring on the GPU: ") + cudaGetErrorString(status));
  }
}

// The caller's current device is torch's too, so it must be left as it was.
struct OnDevice {
  int previous = 0;
  explicit OnDevice(int device) {
    check(cudaGetDevice(&previous));
    check(cudaSetDevice(device));
  }
  ~OnDevice() { cudaSetDevice(previous); }
};

}  // namespace

void run_on_gpu(const Job& job, int device, uintptr_t stream_handle) {
  if (!job.rows.count) return;
  const OnDevice scope(device);
  const auto stream = reinterpret_cast<cudaStream_t>(stream_handle);
  const size_t bytes = kScratchArrays * job.scratch_stride() * sizeof(int32_t);
  int32_t* spill = nullptr;
  if (bytes > kMaxSharedBytes) check(cudaMallocAsync(&spill, bytes * job.rows.count, stream));
  anchor_rows<<<job.rows.count, Warp::kLanes, spill ? 0 : bytes, stream>>>(job, spill);
  check(cudaGetLastError());
  if (spill) check(cudaFreeAsync(spill, stream));
}

}  // namespace anchorkit::anchor
