search_sources += files(
  'evaluator.cpp',
  'fault_checker.cpp',
  'leak_checker.cpp',
  'runner.cpp',
  'twins.cpp',
)
