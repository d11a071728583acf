search_sources += files(
  'evaluator.cpp',
  'fault_checker.cpp',
  'lazy_diagnoser.cpp',
  'leak_checker.cpp',
  'runner.cpp',
)
