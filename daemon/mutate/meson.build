search_sources += files(
  'comparison.cpp',
  'dictionary.cpp',
  'edits.cpp',
  'encodings.cpp',
  'message_edits.cpp',
  'mutator.cpp',
  'odds.cpp',
  'recombiner.cpp',
  'replacements.cpp',
  'strategies.cpp',
  'stretches.cpp',
  'vocabulary.cpp',
)
