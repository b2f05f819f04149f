# Unit tests of the gate and of choosing a pairing.
assay_unit_test(record_test SOURCES catalogue_test.cpp gate_test.cpp guarantees_test.cpp layouts_test.cpp
                                    overhead_test.cpp pairing_test.cpp relay_test.cpp replay_test.cpp
                LINKS assay_record assay_replay assay_runner assay_stats
                SIMULATIONS "Guarantees.*:Layouts.*Cliff*:Layouts.Five*:Budgets.APercentile*")
