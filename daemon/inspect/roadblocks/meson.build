daemon_sources += files(
  'by_branch.cpp',
  'by_function.cpp',
  'comparisons.cpp',
  'evidence.cpp',
  'patch.cpp',
  'roadblocks.cpp',
  'suggestion.cpp',
  'trials.cpp',
)
