#include "cpu/training/simd/attention.h"
#include "cpu/training/simd/pack.h"
#include "cpu/training/simd/rows.h"

namespace anchorkit::cpu {

template <>
const TrainingKernels& compiled<TrainingKernels, Isa::ANCHORKIT_ISA>() {
  using namespace ANCHORKIT_ISA;
  static constexpr TrainingKernels table = {pack_input,      pack_panel,    attend,
                                            attend_backward, cross_entropy, cross_entropy_backward,
                                            dropout,         relu_backward, normalize_backward};
  return table;
}

}  // namespace anchorkit::cpu
