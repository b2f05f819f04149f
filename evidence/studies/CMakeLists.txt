# Conclusions from many records.
assay_add_parts(.)
