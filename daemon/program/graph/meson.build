daemon_sources += files(
  'block_coverage.cpp',
  'graph.cpp',
)
