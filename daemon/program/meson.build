subdir('branches')
subdir('graph')
daemon_sources += files(
  'expression.cpp',
  'locating.cpp',
  'probe_table.cpp',
  'watch.cpp',
)
