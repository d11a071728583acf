daemon_sources += files(
  'background_triage.cpp',
  'examples.cpp',
  'minimize.cpp',
  'regress.cpp',
  'triage.cpp',
)
