# The CPU decoder without Python, so that it can run under sanitizers and emulators: see .ci/native.
cmake_minimum_required(VERSION 3.24)
project(replay LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
add_subdirectory(../../csrc/cpu cpu)
add_executable(replay replay.cpp)
target_link_libraries(replay PRIVATE cpu_kernels)
