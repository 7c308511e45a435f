# Each NAME.SECTION.md becomes the page NAME.SECTION.
find_program(LOWDOWN lowdown)
if(WIN32)
  return()
elseif(NOT LOWDOWN)
  message(WARNING "lowdown was not found, so the manual is neither built nor installed")
  return()
endif()
include(GNUInstallDirs)

file(GLOB sources CONFIGURE_DEPENDS *.[1-8].md)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM LAST_ONLY page)
  string(REGEX MATCH "^(.*)\\.(.)$" page ${page})
  string(TOUPPER ${CMAKE_MATCH_1} title)
  set(section ${CMAKE_MATCH_2})
  # Smart punctuation would turn the dashes of a flag into one.
  add_custom_command(OUTPUT ${page} DEPENDS ${source} VERBATIM
                     COMMAND ${LOWDOWN} -s -Tman --out-no-smarty --parse-no-super -M title=${title}
                             -M section=${section} -M "source=sbxc ${PROJECT_VERSION}" -o ${page} ${source})
  list(APPEND pages ${page})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endforeach()
add_custom_target(manual DEPENDS ${pages})
# Building the program is then enough to install it.
add_dependencies(sbxc manual)
