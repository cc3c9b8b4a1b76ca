// Reads a number, whatever the locale.
#pragma once

#include <charconv>
#include <string_view>

#ifndef __cpp_lib_to_chars
#include <locale.h>
#include <stdlib.h>

#include <cerrno>
#include <string>
#ifdef __APPLE__
#include <xlocale.h>
#endif
#endif

namespace anchorkit::statistical {

// Says whether the whole of `text` is a number that fits.
template <class T>
bool read_number(std::string_view text, T& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

#ifndef __cpp_lib_to_chars  // Before macOS 26, from_chars reads no floats there.
inline bool read_number(std::string_view text, float& value) {
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string terminated(text);
  char* end;
  errno = 0;
  value = strtof_l(terminated.c_str(), &end, plain);
  return !text.empty() && errno == 0 && end == terminated.c_str() + text.size();
}
#endif

}  // namespace anchorkit::statistical
