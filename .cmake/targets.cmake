if(WIN32)
  set(SBXC_PLATFORM windows)
else()
  set(SBXC_PLATFORM linux)
endif()

# Adds each folder of `parent` that has a CMakeLists.txt.
function(sbxc_add_layers parent)
  file(GLOB lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# sbxc_library(NAME LAYER...): the sources of this folder, and of its linux/ or windows/, as sbxc_NAME.
function(sbxc_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp ${SBXC_PLATFORM}/*.cpp)
  add_library(sbxc_${name} STATIC ${sources})
  target_include_directories(sbxc_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  list(TRANSFORM ARGN PREPEND sbxc_)
  target_link_libraries(sbxc_${name} PUBLIC ${ARGN})
  set_property(GLOBAL APPEND PROPERTY SBXC_LIBRARIES sbxc_${name})
endfunction()

# sbxc_embed(LAYER FUNCTION TABLE.yaml...): see compiler/json/json.h.
function(sbxc_embed layer function)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  set(tool sbxc_embed)
  if(SBXC_NATIVE_EMBED)
    set(tool ${SBXC_NATIVE_EMBED})
  endif()
  add_custom_command(OUTPUT ${output} COMMAND ${tool} ${function} ${output} ${ARGN}
                     DEPENDS ${tool} ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
  target_sources(sbxc_${layer} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# sbxc_seccomp_filter(LAYER): builds seccomp/main.cpp of this folder, and adds the source that it writes to the layer.
# Compiling a filter at each launch would take longer than the scan.
function(sbxc_seccomp_filter layer)
  if(NOT TARGET sbxc::seccomp)
    sbxc_find(seccomp seccomp.h seccomp)
  endif()
  set(tool sbxc_${layer}_seccomp)
  add_executable(${tool} seccomp/main.cpp)
  target_include_directories(${tool} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${tool} PRIVATE sbxc::seccomp)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/filter_program.cpp)
  add_custom_command(OUTPUT ${output} COMMAND ${tool} ${output} DEPENDS ${tool} VERBATIM)
  target_sources(sbxc_${layer} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
