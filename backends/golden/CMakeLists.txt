sbxc_library(golden inspect target host review plan policy scan)
