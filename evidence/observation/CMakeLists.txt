# What the harness hands over, and the files that hold it. It draws no conclusion.
assay_part(observation HOT LINKS assay_base)
