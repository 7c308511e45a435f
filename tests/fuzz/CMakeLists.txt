# Each NAME_fuzz.cpp defines LLVMFuzzerTestOneInput. tests/fuzz/run builds and runs one.
option(SBXC_FUZZ "Link each fuzz target with libFuzzer, as fuzz-NAME" OFF)
file(GLOB sources CONFIGURE_DEPENDS *_fuzz.cpp)
if(WIN32 OR NOT sources)
  return()
endif()
get_property(libraries GLOBAL PROPERTY SBXC_LIBRARIES)

if(NOT SBXC_FUZZ)
  # Compiled, so that they keep up with the code, but never linked. Each entry point gets a name of its own.
  add_library(sbxc_fuzz_targets OBJECT ${sources})
  set_target_properties(sbxc_fuzz_targets PROPERTIES UNITY_BUILD_UNIQUE_ID SBXC_FUZZ_ENTRY)
  target_compile_definitions(sbxc_fuzz_targets PRIVATE LLVMFuzzerTestOneInput=SBXC_FUZZ_ENTRY)
  target_compile_options(sbxc_fuzz_targets PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  target_link_libraries(sbxc_fuzz_targets PRIVATE ${libraries})
  return()
endif()

foreach(source IN LISTS sources)
  string(REGEX REPLACE ".*/(.*)_fuzz.cpp" "fuzz-\\1" target ${source})
  add_executable(${target} ${source})
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  # Only the layers whose headers it includes.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(STRINGS ${source} layers REGEX "^#include \"(compiler|backends)/")
  list(TRANSFORM layers REPLACE "^#include \"[a-z]+/([a-z_]+)/.*" "sbxc_\\1")
  target_link_libraries(${target} PRIVATE ${layers})
endforeach()
