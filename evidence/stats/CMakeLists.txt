# Every estimator. It knows nothing of workloads, arms or records.

# Boost.Math takes several times as long to optimise as all the rest, and is seldom called.
assay_part(student SOURCES student.cpp LINKS Boost::headers)

assay_part(stats HOT EXCEPT student.cpp LINKS assay_student)
# ci/sanitise optimises nothing else, and its tests' simulations would take minutes.
target_compile_options(assay_stats PRIVATE $<$<CONFIG:Sanitised>:-O2>)
