# Boost.Math takes several times as long to optimise as all the rest, and is seldom called.
assay_part(student SOURCES student.cpp LINKS Boost::headers)

assay_part(stats HOT SOURCES betting.cpp descriptive.cpp neighbours.cpp unpaired.cpp LINKS assay_student)
