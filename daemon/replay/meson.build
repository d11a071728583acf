daemon_sources += files(
  'base_build.cpp',
  'choices.cpp',
  'judge.cpp',
  'repeating_command.cpp',
  'replayer.cpp',
)
