daemon_sources += files(
  'background_triage.cpp',
  'minimize.cpp',
  'regress.cpp',
  'replay_command.cpp',
  'triage.cpp',
)
