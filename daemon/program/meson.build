subdir('branches')
subdir('graph')
subdir('tables')
daemon_sources += files(
  'expression.cpp',
  'limits.cpp',
  'locating.cpp',
  'probe_table.cpp',
  'variables.cpp',
  'watch.cpp',
)
