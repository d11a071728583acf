daemon_sources += files(
  'dictionary.cpp',
  'edits.cpp',
  'message_edits.cpp',
  'mutator.cpp',
  'odds.cpp',
  'replacements.cpp',
)
