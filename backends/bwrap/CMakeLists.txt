sbxc_library(bwrap os manifest proxy)

if(NOT WIN32)
  target_link_libraries(sbxc_bwrap PUBLIC sbxc_broker)
  sbxc_seccomp_filter(bwrap)
endif()
