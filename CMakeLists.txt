cmake_minimum_required(VERSION 3.24)
project(anchorkit LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)  # Keeps each instruction set's code apart.

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

include_directories(csrc)
add_subdirectory(csrc/cpu)

pybind11_add_module(_cpu csrc/bindings/cpu.cpp csrc/bindings/anchor.cpp csrc/bindings/decoder.cpp
                    csrc/bindings/training.cpp)
target_compile_options(_cpu PRIVATE -Wall -Wextra)
target_link_libraries(_cpu PRIVATE cpu_kernels)
if(NOT APPLE)  # torch's OpenMP runtime serves a machine that has none, and no build path is kept.
  set_target_properties(_cpu PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/../torch/lib)
endif()

add_subdirectory(csrc/statistical)
file(GLOB statistical_bindings CONFIGURE_DEPENDS csrc/bindings/statistical*.cpp)
pybind11_add_module(_statistical ${statistical_bindings})
target_link_libraries(_statistical PRIVATE statistical)

if(ANCHORKIT_NVCC)
  set(CMAKE_CUDA_COMPILER ${ANCHORKIT_NVCC})
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90)  # sm_90's PTX serves later cards.
  set(CMAKE_CUDA_STANDARD 17)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)  # So that the module imports without a driver.
  enable_language(CUDA)
  pybind11_add_module(_cuda csrc/bindings/cuda.cpp csrc/cuda/anchor.cu)
endif()
