search_sources += files(
  'ascii_format.cpp',
  'byte_format.cpp',
  'custom_mutator_format.cpp',
  'directive_edits.cpp',
  'input_format.cpp',
  'session_format.cpp',
  'typed_format.cpp',
)
