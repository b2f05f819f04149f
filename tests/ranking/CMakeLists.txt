# Unit tests of planning a ranking's rounds, and of deriving it from records.
assay_unit_test(ranking_test SOURCES ranking_test.cpp
                LINKS assay_gate assay_ranking assay_record assay_report assay_stats assay_workflow
                SIMULATIONS "RankingErrors.*")
