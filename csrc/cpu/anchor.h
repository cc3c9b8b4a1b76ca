// The anchor kernel on the CPU, and the tables that both devices read.
#pragma once

#include <string>
#include <vector>

#include "common/anchor.h"

namespace anchorkit::anchor {

std::vector<Piece> make_pieces(const std::vector<std::string>& spellings,
                               const std::vector<bool>& starts_word);

// The anchor of keys[n] is the next sizes[n] replacements.
std::vector<Slot> make_slots(const std::vector<std::string>& keys, const std::vector<int>& sizes,
                             const std::vector<std::string>& prefixes);

void run_on_cpu(const Job& job);

}  // namespace anchorkit::anchor
