# The inner loops of the statistical tools, free of Python. Every *.cpp below here is compiled.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
find_package(Threads REQUIRED)

add_library(statistical INTERFACE)
target_sources(statistical INTERFACE ${sources})
target_compile_options(statistical INTERFACE -Wall -Wextra)
target_link_libraries(statistical INTERFACE Threads::Threads)
