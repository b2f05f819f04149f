# All that runs in a user's process. It links nothing heavy, and nothing from outside this folder.
assay_add_parts(.)
