#include "cpu/isa.h"

#include <stdexcept>
#include <utility>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace anchorkit::cpu {
namespace {

// Each test matches the compiler flags in csrc/cpu/CMakeLists.txt.
std::vector<std::pair<std::string, Isa>> supported() {
  std::vector<std::pair<std::string, Isa>> sets;
#if defined(__x86_64__)
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512vnni");
  if (avx512 && __builtin_cpu_supports("avx512bf16")) {
    sets.emplace_back("avx512bf16", Isa::avx512bf16);
  }
  if (avx512) sets.emplace_back("avx512", Isa::avx512);
  unsigned eax = 0, ebx, ecx, edx;
  __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx);  // Few compilers know AVX-VNNI by name.
  if (avx2 && (eax & bit_AVXVNNI)) sets.emplace_back("avx2vnni", Isa::avx2vnni);
  if (avx2) sets.emplace_back("avx2", Isa::avx2);
#elif defined(__aarch64__) && defined(__linux__)
  if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) sets.emplace_back("neon", Isa::neon);
#elif defined(__aarch64__) && defined(__APPLE__)
  sets.emplace_back("neon", Isa::neon);
#endif
  sets.emplace_back("portable", Isa::portable);
  return sets;
}

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const auto& set : supported()) names.push_back(set.first);
  return names;
}

Isa isa_named(const std::string& name) {
  for (const auto& set : supported()) {
    if (set.first == name) return set.second;
  }
  throw std::invalid_argument("This processor doesn't run the instruction set " + name);
}

}  // namespace anchorkit::cpu
