sbxc_library(base)
target_link_libraries(sbxc_base PRIVATE sbxc::yaml sbxc::cryptopp nlohmann_json::nlohmann_json)
target_include_directories(sbxc_base SYSTEM PUBLIC ${FMT_INCLUDE_DIR})
# These bring in a large library each, which the rest need not be compiled with.
set_source_files_properties(format.cpp hash.cpp json_reader.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(NOT SBXC_NATIVE_EMBED)
  add_executable(sbxc_embed embed/main.cpp)
  target_link_libraries(sbxc_embed PRIVATE sbxc_base)
endif()
