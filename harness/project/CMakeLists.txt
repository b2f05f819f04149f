# The user's project: what it is made of, and building both arms from it.
assay_add_parts(.)
