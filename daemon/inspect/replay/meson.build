daemon_sources += files(
  'stored_target.cpp',
)
