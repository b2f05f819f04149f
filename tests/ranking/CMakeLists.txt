# Unit tests of planning a ranking's rounds, and of deriving it from records.
assay_unit_test(ranking_test SOURCES borrowed_checks_test.cpp knock_out_test.cpp ranking_test.cpp stalls_test.cpp
                LINKS assay_gate assay_ranking assay_record assay_report assay_runner assay_stats assay_workflow
                SIMULATIONS "RankingErrors.*")
