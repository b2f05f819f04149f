# Reads a user's project: its git repository, CMake cache and targets.
assay_part(project_model LINKS assay_base assay_os)
