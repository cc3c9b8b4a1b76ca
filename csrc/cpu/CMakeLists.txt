# The CPU kernels, free of Python. *.simd.cpp is compiled once for each instruction set: see isa.h.
file(GLOB_RECURSE simd_sources CONFIGURE_DEPENDS *.simd.cpp)
file(GLOB_RECURSE plain_sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM plain_sources ${simd_sources})

add_library(cpu_kernels STATIC ${plain_sources})
target_include_directories(cpu_kernels PUBLIC ..)
target_compile_options(cpu_kernels PRIVATE -Wall -Wextra)

# GCC's runtime is the one that torch loads, so the two share one pool of threads. On macOS torch
# brings its own libomp, which aborts beside a second one.
if(NOT APPLE)
  find_package(OpenMP)
endif()
if(OpenMP_CXX_FOUND)
  target_link_libraries(cpu_kernels PUBLIC OpenMP::OpenMP_CXX)
else()
  find_package(Threads REQUIRED)
  target_link_libraries(cpu_kernels PUBLIC Threads::Threads)
  target_compile_options(cpu_kernels PRIVATE -Wno-unknown-pragmas)
endif()

function(add_instruction_set name)
  add_library(cpu_${name} OBJECT ${simd_sources})
  target_include_directories(cpu_${name} PRIVATE ..)
  target_compile_definitions(cpu_${name} PRIVATE ANCHORKIT_ISA=${name})
  # Only fma() fuses, so a row rounds alike whichever loop computes it.
  target_compile_options(cpu_${name} PRIVATE -Wall -Wextra -ffp-contract=off -fno-math-errno ${ARGN})
  target_sources(cpu_kernels PRIVATE $<TARGET_OBJECTS:cpu_${name}>)
endfunction()

add_instruction_set(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|amd64")
  set(avx512 -mfma -mavx512bw -mavx512dq -mavx512vl -mavx512vnni)
  add_instruction_set(avx2 -mavx2 -mfma)
  add_instruction_set(avx2vnni -mavx2 -mfma -mavxvnni)
  add_instruction_set(avx512 ${avx512})
  add_instruction_set(avx512bf16 ${avx512} -mavx512bf16)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  add_instruction_set(neon -march=armv8.2-a+dotprod)
endif()
