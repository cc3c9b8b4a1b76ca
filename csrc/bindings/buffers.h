// Checks the arrays that Python hands over. Nothing is ever converted or copied on the quiet.
#pragma once

#include <pybind11/numpy.h>

#include <string>
#include <type_traits>

namespace anchorkit {

inline void require(bool holds, const std::string& rule) {
  if (!holds) throw pybind11::value_error(rule);
}

// The data of a contiguous array of `size` T. Unless T is const, it must be writable.
template <class T>
T* checked(const pybind11::array& array, size_t size, const std::string& name) {
  using Expected = pybind11::array_t<std::remove_const_t<T>, pybind11::array::c_style>;
  require(pybind11::isinstance<Expected>(array), name + " has the wrong type or isn't contiguous");
  require(size_t(array.size()) == size, name + " has the wrong size");
  require(std::is_const_v<T> || array.writeable(), name + " is read-only");
  return static_cast<T*>(const_cast<void*>(array.data()));
}

// The same for int64 values that native code indexes with. Each must be at least 0 and below `end`.
inline const int64_t* checked_indices(const pybind11::array& array, size_t size, int64_t end,
                                      const std::string& name) {
  const int64_t* const data = checked<const int64_t>(array, size, name);
  bool inside = true;
  for (size_t i = 0; i < size; ++i) inside &= data[i] >= 0 && data[i] < end;
  require(inside, name + " must be 0 to " + std::to_string(end - 1));
  return data;
}

}  // namespace anchorkit
