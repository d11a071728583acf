daemon_sources += files(
  'source_files.cpp',
)
