# Unit tests of describing, comparing and redacting builds and hosts.
assay_unit_test(provenance_test
  SOURCES change_test.cpp explanation_test.cpp following_test.cpp host_test.cpp like_for_like_test.cpp
          redaction_test.cpp secrets_test.cpp used_files_test.cpp
  LINKS assay_project_arms assay_change assay_report assay_runner)
