// Splits text at ASCII white space, as the ARPA format does, and numbers its words.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace anchorkit::statistical {

inline bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// Cuts the first word off `text`. It is empty if there is none.
inline std::string_view take_word(std::string_view& text) {
  size_t first = 0;
  while (first < text.size() && is_space(text[first])) ++first;
  size_t last = first;
  while (last < text.size() && !is_space(text[last])) ++last;
  const std::string_view word = text.substr(first, last - first);
  text.remove_prefix(last);
  return word;
}

// Numbers words in the order in which they are added.
class WordIds {
 public:
  static constexpr int32_t kAbsent = -1;

  const std::vector<std::string>& words() const { return words_; }
  int32_t find(std::string_view word) const { return slots_[locate(word)]; }

  int32_t add(std::string_view word) {
    if (const int32_t id = find(word); id != kAbsent) return id;
    if (4 * words_.size() > slots_.size()) {
      slots_.assign(2 * slots_.size(), kAbsent);
      for (size_t id = 0; id < words_.size(); ++id) slots_[locate(words_[id])] = id;
    }
    slots_[locate(word)] = words_.size();
    words_.emplace_back(word);
    return words_.size() - 1;
  }

 private:
  size_t locate(std::string_view word) const {
    for (size_t hash = std::hash<std::string_view>()(word);; ++hash) {
      const size_t i = hash & (slots_.size() - 1);
      if (slots_[i] == kAbsent || words_[slots_[i]] == word) return i;
    }
  }

  std::vector<std::string> words_;
  std::vector<int32_t> slots_ = std::vector<int32_t>(16, kAbsent);
};

}  // namespace anchorkit::statistical
