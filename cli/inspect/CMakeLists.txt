sbxc_library(inspect cli exec project report scan_host)
