daemon_sources += files(
  'replayer.cpp',
  'stored_target.cpp',
)
