daemon_sources += files(
  'evaluator.cpp',
  'fault_checker.cpp',
  'runner.cpp',
)
