# What a guest and the runner say to each other: the protocol, and the formats of traces. Headers only.
# A baseline may embed an older Assay, so a layout changes only with its version.
add_library(assay_wire INTERFACE)
