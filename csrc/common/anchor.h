// Anchor substitution, noise and padding for one sentence, written once for the CPU and the GPU.
// A team of lanes shares the sentence: one lane on the CPU, a warp on the GPU.
#pragma once

#include <cstdint>

#include "common/symbols.h"

#ifdef __CUDACC__
#define ANCHORKIT_SHARED __host__ __device__ inline
#else
#define ANCHORKIT_SHARED inline
#endif

namespace anchorkit::anchor {

constexpr uint64_t kHashBase = 0x100000001B3ull * 0x9E3779B1ull;
constexpr int kDrawBits = 20;
constexpr int kScratchArrays = 4;

// A polynomial hash of bytes. It composes, so a word's hash doesn't depend on its pieces.
struct Hash {
  uint64_t value = 0, scale = 1;
  ANCHORKIT_SHARED void append(Hash next) {
    value = value * next.scale + next.value;
    scale *= next.scale;
  }
  ANCHORKIT_SHARED void append(uint8_t byte) { append(Hash{byte + 1u, kHashBase}); }
};

struct Piece {
  Hash hash;
  int32_t starts_word;
  int32_t han;  // A word that starts like this has no space before it in a key.
};

// An open-addressed table of the entries and of their prefixes. An empty slot is all zero.
struct Slot {
  uint64_t key;
  int32_t begin;  // The anchor's place among the replacements.
  uint32_t size : 31, extends : 1;
};

struct Table {
  const Piece* pieces;
  int64_t piece_count;
  const Slot* slots;
  int64_t slot_count;  // A power of two.
  const int32_t* replacements;
};

// Either a padded int64 batch (no offsets), or chosen sentences of a stored int32 corpus.
struct Rows {
  const void* tokens;
  const int64_t* offsets;
  const int64_t* sentences;
  int64_t corpus_size, corpus_tokens, count, longest;
};

struct Noise {
  int32_t shuffle, drop, blank;
  bool whole_words;
  uint64_t seed;
};

struct Output {
  int64_t* tokens;
  int64_t* lengths;
  int64_t width;
};

struct Job {
  Table table;
  Rows rows;
  Noise noise;
  Output output;
  ANCHORKIT_SHARED int64_t scratch_stride() const {
    return (rows.longest > output.width ? rows.longest : output.width) + 1;
  }
};

// One step of SplitMix64.
ANCHORKIT_SHARED uint64_t mix(uint64_t x) {
  x += 0x9E3779B97F4A7C15ull;
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9ull;
  x = (x ^ x >> 27) * 0x94D049BB133111EBull;
  return x ^ x >> 31;
}

// The slot that holds `key`, or the empty one where it would go.
ANCHORKIT_SHARED int64_t probe(const Slot* slots, int64_t count, uint64_t key) {
  int64_t n = (key * 0x9E3779B97F4A7C15ull >> 32) & (count - 1);
  while ((slots[n].size || slots[n].extends) && slots[n].key != key) n = (n + 1) & (count - 1);
  return n;
}

// An id outside the vocabulary acts as a blank, so that no input reads outside the table.
ANCHORKIT_SHARED const Piece& piece(const Table& table, int64_t id) {
  return table.pieces[id >= 0 && id < table.piece_count ? id : kBlank];
}

struct Match {
  int stop;  // Where the matched words end or, with no match, where the first word does.
  int slot;  // -1 with no match.
};

template <class Token>
ANCHORKIT_SHARED Match longest_match(const Table& table, const Token* tokens, int length, int at) {
  Match match{0, -1};
  Hash key;
  do {
    Hash word;
    bool han = false;
    do {
      const Piece& next = piece(table, tokens[at]);
      if (word.scale == 1) han = next.han;
      word.append(next.hash);
    } while (++at < length && !piece(table, tokens[at]).starts_word);
    if (!han) key.append(uint8_t{' '});
    key.append(word);

    const int slot = static_cast<int>(probe(table.slots, table.slot_count, key.value));
    if (table.slots[slot].size) match = {at, slot};
    if (!match.stop) match.stop = at;
    if (!table.slots[slot].extends) break;
  } while (at < length);
  return match;
}

// Passes `emit` the tokens that stand for those from `at` to the end of the match.
template <class Token, class Emit>
ANCHORKIT_SHARED void substitute(const Table& table, const Token* tokens, int at, Match match,
                                 Emit emit) {
  if (match.slot < 0) {
    for (; at < match.stop; ++at) emit(tokens[at]);
    return;
  }
  const Slot slot = table.slots[match.slot];
  const int32_t *id = table.replacements + slot.begin, *end = id + slot.size;
  do emit(*id);
  while (++id < end && *id >= kFirstPiece && !piece(table, *id).starts_word);
  do {
    if (tokens[at] >= kTitle && tokens[at] < kSpace) {
      emit(tokens[at]);
      break;
    }
  } while (++at < match.stop && !piece(table, tokens[at]).starts_word);
  for (; id < end; ++id) emit(*id);
  const Token last = tokens[match.stop - 1];
  if (last >= kSpace && last < kFirstPiece) emit(last);
}

// Writes up to `width` anchored tokens, and returns how many there would be without that limit.
template <class Team, class Token>
ANCHORKIT_SHARED int anchor_words(Team team, const Job& job, const Token* tokens, int length,
                                  int32_t* scratch, int64_t* output) {
  const Table& table = job.table;
  const int64_t stride = job.scratch_stride(), width = job.output.width;
  int total = 0;
  if constexpr (Team::kLanes == 1) {
    for (int at = 0; at < length;) {
      const Match match = longest_match(table, tokens, length, at);
      substitute(table, tokens, at, match, [&](int64_t id) {
        if (total++ < width) output[total - 1] = id;
      });
      at = match.stop;
    }
    return total;
  } else {
    // Lanes look up every word at once. Then one picks the matches that don't overlap.
    int32_t *stops = scratch, *slots = stops + stride, *sizes = slots + stride;
    int32_t* places = sizes + stride;
    for (int at = team.lane(); at < length; at += Team::kLanes) {
      places[at] = -1;
      if (at && !piece(table, tokens[at]).starts_word) continue;
      const Match match = longest_match(table, tokens, length, at);
      int size = 0;
      substitute(table, tokens, at, match, [&](int64_t) { ++size; });
      stops[at] = match.stop, slots[at] = match.slot, sizes[at] = size;
    }
    team.sync();
    for (int at = 0; at < length; total += sizes[at], at = stops[at]) {
      if (team.lane() == 0) places[at] = total;
    }
    team.sync();
    for (int at = team.lane(); at < length; at += Team::kLanes) {
      int place = places[at];
      if (place < 0) continue;
      substitute(table, tokens, at, Match{stops[at], slots[at]}, [&](int64_t id) {
        if (place++ < width) output[place - 1] = id;
      });
    }
    team.sync();
    return total;
  }
}

struct Draws {
  int64_t order;
  bool dropped, blanked;
};

ANCHORKIT_SHARED Draws draw(const Noise& noise, uint64_t row_seed, int unit) {
  const uint64_t bits = mix(row_seed + unit), mask = (1 << kDrawBits) - 1;
  return {(int64_t{unit} << kDrawBits) + static_cast<int64_t>(bits & mask) * noise.shuffle,
          static_cast<int32_t>(bits >> kDrawBits & mask) < noise.drop,
          static_cast<int32_t>(bits >> 2 * kDrawBits & mask) < noise.blank};
}

// Shuffles, drops and blanks the row in place, and returns its new length.
template <class Team>
ANCHORKIT_SHARED int add_noise(Team team, const Job& job, int64_t row, int length, int32_t* scratch,
                               int64_t* tokens) {
  const Noise& noise = job.noise;
  const int64_t stride = job.scratch_stride();
  int32_t *clean = scratch, *starts = clean + stride, *before = starts + stride;
  int32_t* opens = before + stride;
  for (int at = team.lane(); at < length; at += Team::kLanes) {
    clean[at] = static_cast<int32_t>(tokens[at]);
    opens[at] = !at || !noise.whole_words || piece(job.table, tokens[at]).starts_word;
  }
  team.sync();

  const uint64_t seed = mix(mix(noise.seed) + row);
  int units = 0, total = 0;
  for (int at = 0, stop; at < length; at = stop, ++units) {
    for (stop = at + 1; stop < length && !opens[stop];) ++stop;
    const Draws draws = draw(noise, seed, units);
    total += draws.dropped ? 0 : draws.blanked ? 1 : stop - at;
    if (team.lane() == 0) {
      if (!units) starts[0] = before[0] = 0;
      starts[units + 1] = stop, before[units + 1] = total;
    }
  }
  team.sync();
  if (!total) return units ? starts[1] : 0;

  for (int unit = team.lane(); unit < units; unit += Team::kLanes) {
    const Draws draws = draw(noise, seed, unit);
    if (draws.dropped) continue;
    // Only near neighbours can change places with a unit.
    int place = before[unit];
    for (int other = unit - noise.shuffle + 1; other < unit + noise.shuffle; ++other) {
      if (other < 0 || other >= units) continue;
      const int size = before[other + 1] - before[other];
      const int64_t order = draw(noise, seed, other).order;
      if (other < unit && order > draws.order) place -= size;
      if (other > unit && order < draws.order) place += size;
    }
    for (int n = 0; n < before[unit + 1] - before[unit]; ++n) {
      tokens[place + n] = draws.blanked ? kBlank : clean[starts[unit] + n];
    }
  }
  return total;
}

// `scratch` holds kScratchArrays * job.scratch_stride() values.
template <class Team>
ANCHORKIT_SHARED void make_row(Team team, const Job& job, int64_t row, int32_t* scratch) {
  const Rows& rows = job.rows;
  const int width = static_cast<int>(job.output.width);
  int64_t* output = job.output.tokens + row * width;
  int needed = 0;
  if (!rows.offsets) {
    const int64_t* tokens = static_cast<const int64_t*>(rows.tokens) + row * rows.longest;
    int length = static_cast<int>(rows.longest);
    while (length && tokens[length - 1] == kPad) --length;
    needed = anchor_words(team, job, tokens, length, scratch, output);
  } else if (const int64_t n = rows.sentences[row]; n >= 0 && n < rows.corpus_size) {
    // The offsets are a caller's tensor. Wrong ones give an empty row.
    const int64_t begin = rows.offsets[n], end = rows.offsets[n + 1];
    if (0 <= begin && begin <= end && end <= rows.corpus_tokens && end - begin <= rows.longest) {
      const int32_t* tokens = static_cast<const int32_t*>(rows.tokens) + begin;
      needed = anchor_words(team, job, tokens, static_cast<int>(end - begin), scratch, output);
    }
  }

  int length = needed < width ? needed : width;
  if (job.noise.shuffle > 1 || job.noise.drop || job.noise.blank) {
    length = add_noise(team, job, row, length, scratch, output);
  }
  for (int at = length + team.lane(); at < width; at += Team::kLanes) output[at] = kPad;
  if (team.lane() == 0) job.output.lengths[row] = needed > width ? needed : length;
}

}  // namespace anchorkit::anchor
