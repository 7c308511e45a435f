sbxc_library(host sandbox)
if(WIN32)
  target_link_libraries(sbxc_host PRIVATE bcrypt)
endif()
