# Each NAME.SECTION.md becomes the page NAME.SECTION.
find_program(LOWDOWN lowdown)
if(WIN32)
  return()
elseif(NOT LOWDOWN)
  message(WARNING "lowdown was not found, so the manual is neither built nor installed")
  return()
endif()
include(GNUInstallDirs)

set(converter ${PROJECT_SOURCE_DIR}/.cmake/manual_page.cmake)
file(GLOB sources CONFIGURE_DEPENDS *.[1-8].md)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM LAST_ONLY page)
  string(REGEX MATCH ".$" section ${page})
  add_custom_command(OUTPUT ${page} DEPENDS ${source} ${converter} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -DLOWDOWN=${LOWDOWN} -DVERSION=${PROJECT_VERSION}
                             -DSOURCE=${source} -DPAGE=${page} -P ${converter})
  list(APPEND pages ${page})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endforeach()
add_custom_target(manual DEPENDS ${pages})
# Building the program is then enough to install it.
add_dependencies(sbxc manual)
