assay_part(heap
  SOURCES heap_growth.cpp heap_limitations.cpp heap_metric.cpp heap_scope.cpp heap_summary.cpp heap_view.cpp
  LINKS assay_change assay_profile)
