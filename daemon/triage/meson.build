daemon_sources += files(
  'diagnoser.cpp',
  'diagnosis.cpp',
  'sanitizer_report.cpp',
  'symbolizer.cpp',
  'symbolizer_program.cpp',
)
