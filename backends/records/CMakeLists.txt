sbxc_library(records host manifest)
