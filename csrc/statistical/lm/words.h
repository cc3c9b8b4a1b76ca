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
  int32_t find(std::string_view word) const { return slots_[locate(word)].id; }

  int32_t add(std::string_view word) {
    if (const int32_t id = find(word); id != kAbsent) return id;
    if (2 * words_.size() > slots_.size()) {
      slots_.assign(2 * slots_.size(), {});
      for (size_t id = 0; id < words_.size(); ++id) place(id);
    }
    words_.emplace_back(word);
    place(words_.size() - 1);
    return words_.size() - 1;
  }

 private:
  static constexpr size_t kShort = 7;  // Bytes.
  struct Slot {
    uint64_t key = 0;
    int32_t id = kAbsent;
  };

  // A short word's key is the word itself, after a 1, so that finding it reads no string.
  static uint64_t key_of(std::string_view word) {
    if (word.size() > kShort) return std::hash<std::string_view>()(word) | uint64_t{1} << 63;
    uint64_t key = 1;
    for (const unsigned char byte : word) key = key << 8 | byte;
    return key;
  }

  void place(int32_t id) { slots_[locate(words_[id])] = {key_of(words_[id]), id}; }

  size_t locate(std::string_view word) const {
    const uint64_t key = key_of(word);
    for (size_t hash = (key * 0x9E3779B97F4A7C15 >> 32) * slots_.size() >> 32;; ++hash) {
      const size_t i = hash & (slots_.size() - 1);
      const auto [found, id] = slots_[i];
      if (id == kAbsent || (found == key && (word.size() <= kShort || words_[id] == word)))
        return i;
    }
  }

  std::vector<std::string> words_;
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

}  // namespace anchorkit::statistical
