sbxc_library(analysis base sandbox shell)
file(GLOB tables CONFIGURE_DEPENDS programs/*.yaml)
sbxc_embed(analysis built_in_programs ${tables})
