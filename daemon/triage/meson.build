daemon_sources += files(
  'diagnoser.cpp',
  'diagnosis.cpp',
  'sanitizer_report.cpp',
  'symbolizer.cpp',
  'varied_calls.cpp',
  'symbolizer_program.cpp',
)
