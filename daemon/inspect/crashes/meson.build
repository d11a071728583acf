daemon_sources += files(
  'background_triage.cpp',
  'minimize.cpp',
  'regress.cpp',
  'triage.cpp',
)
