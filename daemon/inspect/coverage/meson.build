daemon_sources += files(
  'coverage.cpp',
  'graph.cpp',
)
