# From raw addresses to named stacks, and what else ELF and DWARF say.
assay_part(symbols HOT LINKS assay_base assay_observation assay_os assay_dep::libdw assay_dep::libiberty ZLIB::ZLIB)
