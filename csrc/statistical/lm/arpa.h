// The ARPA text format of back-off language models.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "statistical/lm/ngrams.h"

namespace anchorkit::statistical {

struct ArpaModel {
  std::vector<std::string> words;  // Without the markers.
  Ngrams ngrams;
};

// Throws std::invalid_argument with "LINE: what is wrong".
ArpaModel read_arpa(std::string_view text);

// Hands the text to `write` piece by piece, in order, on any of the threads.
void write_arpa(std::vector<std::string> words, const NgramsView& ngrams, int threads,
                const std::function<void(std::string_view)>& write);

}  // namespace anchorkit::statistical
