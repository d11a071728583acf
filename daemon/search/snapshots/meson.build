daemon_sources += files(
  'cut_planner.cpp',
  'snapshot_gauge.cpp',
  'snapshot_monitor.cpp',
)
