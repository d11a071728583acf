search_sources += files(
  'campaign_judge.cpp',
  'evaluator.cpp',
  'fault_checker.cpp',
  'leak_checker.cpp',
  'runner.cpp',
  'twins.cpp',
)
