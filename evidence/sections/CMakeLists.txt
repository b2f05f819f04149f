# One part of the record each.
assay_add_parts(.)
