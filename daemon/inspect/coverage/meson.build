daemon_sources += files(
  'coverage.cpp',
)
