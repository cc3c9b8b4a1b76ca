cmake_minimum_required(VERSION 3.24)
project(anchorkit LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)  # Keeps each instruction set's code apart.

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(OpenMP)  # The runtime that torch loads, so the two share one pool of threads.

include_directories(csrc)

pybind11_add_module(_cpu csrc/bindings/cpu.cpp)
target_compile_options(_cpu PRIVATE -Wall -Wextra)
if(OpenMP_CXX_FOUND)
  target_link_libraries(_cpu PRIVATE OpenMP::OpenMP_CXX)
endif()
