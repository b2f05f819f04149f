# Reads a user's project: its git repository, CMake cache, targets and tests.
assay_part(project_model LINKS assay_base assay_observation assay_os)
