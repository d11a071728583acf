search_sources += files(
  'cut_planner.cpp',
  'reuse_monitor.cpp',
  'snapshot_gauge.cpp',
  'snapshot_monitor.cpp',
)
