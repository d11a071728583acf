daemon_sources += files(
  'judge.cpp',
  'repeating_command.cpp',
  'replayer.cpp',
)
