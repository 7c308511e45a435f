sbxc_library(agents records host review scan policy manifest target)
