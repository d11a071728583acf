daemon_sources += files(
  'byte_format.cpp',
  'custom_mutator_format.cpp',
  'input_format.cpp',
)
