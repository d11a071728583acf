daemon_sources += files(
  'address_lines.cpp',
  'coverage.cpp',
  'lcov.cpp',
  'source_coverage.cpp',
)
