// Interpolated modified Kneser-Ney (Chen and Goodman 1998), in memory.
#pragma once

#include "statistical/lm/ngrams.h"

namespace anchorkit::statistical {

// Words are 0 to `vocabulary_size`, which is <unk>. The result doesn't depend on `threads`.
Ngrams estimate_kneser_ney(const Sentences& sentences, int32_t vocabulary_size, int order,
                           int threads);

}  // namespace anchorkit::statistical
