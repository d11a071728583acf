search_sources += files(
  'auditor.cpp',
  'cut_planner.cpp',
  'snapshot_gauge.cpp',
)
