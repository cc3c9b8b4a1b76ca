#include <charconv>
#include <stdexcept>

#include "statistical/lm/arpa.h"
#include "statistical/parallel.h"

namespace anchorkit::statistical {
namespace {

constexpr size_t kPiece = 1 << 11, kBatch = 32 * kPiece;  // Lines.

// The fewest digits that read back as the same float.
void append_number(std::string& text, float value) {
  char digits[32];
  text.append(digits, std::to_chars(digits, digits + sizeof digits, value).ptr - digits);
}

void append_words(std::string& text, const std::vector<std::string>& words,
                  const NgramsView& ngrams, int32_t ngram) {
  if (ngrams.contexts[ngram] != kNoContext) {
    append_words(text, words, ngrams, ngrams.contexts[ngram]);
    text += ' ';
  }
  text += words[ngrams.words[ngram]];
}

std::string format(const std::vector<std::string>& words, const NgramsView& ngrams, size_t begin,
                   size_t end) {
  std::string text;
  for (size_t i = begin; i < end; ++i) {
    append_number(text, ngrams.probabilities[i]);
    text += '\t';
    append_words(text, words, ngrams, i);
    if (ngrams.backoffs[i] != 0) {
      text += '\t';
      append_number(text, ngrams.backoffs[i]);
    }
    text += '\n';
  }
  return text;
}

}  // namespace

void write_arpa(std::vector<std::string> words, const NgramsView& ngrams, int threads,
                const std::function<void(std::string_view)>& write) {
  const std::vector<size_t> starts = checked_order_starts(ngrams);
  words.insert(words.end(), std::begin(kMarkerNames), std::end(kMarkerNames));
  if (words.size() != starts[1]) throw std::invalid_argument("the words don't fit the unigrams");

  write("\\data\\\n");
  for (size_t n = 1; n < starts.size(); ++n) {
    write("ngram " + std::to_string(n) + "=" + std::to_string(starts[n] - starts[n - 1]) + "\n");
  }
  for (size_t n = 1; n < starts.size(); ++n) {
    write("\n\\" + std::to_string(n) + "-grams:\n");
    for (size_t first = starts[n - 1]; first < starts[n]; first += kBatch) {
      std::vector<std::string> pieces(kBatch / kPiece);
      const size_t count = std::min(kBatch, starts[n] - first);
      for_ranges(count, kPiece, threads, [&](size_t begin, size_t end, int) {
        pieces[begin / kPiece] = format(words, ngrams, first + begin, first + end);
      });
      for (const std::string& piece : pieces) write(piece);
    }
  }
  write("\n\\end\\\n");
}

}  // namespace anchorkit::statistical
