#include <charconv>
#include <stdexcept>

#include "statistical/lm/arpa.h"
#include "statistical/parallel.h"

namespace anchorkit::statistical {
namespace {

constexpr size_t kPiece = 1 << 11, kBatch = 32 * kPiece;  // Lines.
constexpr size_t kNumberBytes = 32;

// The fewest digits that read back as the same float.
void append_number(std::string& text, float value) {
  char digits[kNumberBytes];
  text.append(digits, std::to_chars(digits, digits + kNumberBytes, value).ptr - digits);
}

// Neighbouring lines mostly share their first words and their back-off weight, so those are kept.
class Formatter {
 public:
  Formatter(const std::vector<std::string>& words, const NgramsView& ngrams, size_t order)
      : words_(words), ngrams_(ngrams), prefixes_(order) {}

  void append_line(std::string& text, int32_t ngram) {
    spell(ngram, prefixes_.size() - 1);
    if (ngrams_.backoffs[ngram] != backoff_) {
      backoff_ = ngrams_.backoffs[ngram];
      ending_.clear();
      if (backoff_ != 0) append_number(ending_ += '\t', backoff_);
      ending_ += '\n';
    }
    append_number(text, ngrams_.probabilities[ngram]);
    text.append(spelling_).append(ending_);
  }

 private:
  struct Prefix {
    int32_t ngram = kNoContext;
    size_t bytes = 0;
  };

  void spell(int32_t ngram, size_t position) {
    Prefix& prefix = prefixes_[position];
    if (prefix.ngram == ngram) return spelling_.resize(prefix.bytes);
    if (position == 0) {
      spelling_ = '\t';
    } else {
      spell(ngrams_.contexts[ngram], position - 1);
      spelling_ += ' ';
    }
    spelling_ += words_[ngrams_.words[ngram]];
    prefix = {ngram, spelling_.size()};
  }

  const std::vector<std::string>& words_;
  const NgramsView& ngrams_;
  std::vector<Prefix> prefixes_;
  std::string spelling_, ending_ = "\n";
  float backoff_ = 0;
};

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

  // One batch is written while the next is formatted.
  std::vector<std::string> ready(kBatch / kPiece), pieces(kBatch / kPiece);
  const auto write_ready = [&] {
    for (std::string& piece : ready) write(piece), piece.clear();
  };
  for (size_t n = 1; n < starts.size(); ++n) {
    for (size_t first = starts[n - 1]; first < starts[n]; first += kBatch) {
      if (first == starts[n - 1]) pieces[0] = "\n\\" + std::to_string(n) + "-grams:\n";
      for_tasks(1 + pieces.size(), threads, [&](size_t task, int) {
        if (task == 0) return write_ready();
        std::string text = std::move(pieces[task - 1]);  // Its neighbours share its cache line.
        Formatter formatter(words, ngrams, n);
        const size_t end = std::min(first + task * kPiece, starts[n]);
        for (size_t i = first + (task - 1) * kPiece; i < end; ++i) formatter.append_line(text, i);
        pieces[task - 1] = std::move(text);
      });
      std::swap(ready, pieces);
    }
  }
  write_ready();
  write("\n\\end\\\n");
}

}  // namespace anchorkit::statistical
