daemon_sources += files(
  'table_lines.cpp',
)
