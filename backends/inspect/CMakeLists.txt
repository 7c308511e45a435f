sbxc_library(inspect launch target bwrap mxc records host review scan)
