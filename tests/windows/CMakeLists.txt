if(NOT WIN32)
  return()
endif()

add_executable(stand-in-executor stand_in_executor.cpp)
add_executable(puppet puppet.cpp)
target_link_libraries(stand-in-executor PRIVATE sbxc_base)
target_link_libraries(puppet PRIVATE sbxc_base)
if(MINGW)
  target_link_options(puppet PRIVATE -municode)
endif()

# One library under three names: Wine resolves only what is called.
add_library(wine-gaps SHARED wine_gaps.cpp)
set_target_properties(wine-gaps PROPERTIES PREFIX "")
