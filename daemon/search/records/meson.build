search_sources += files(
  'draws.cpp',
  'loops.cpp',
  'measurements.cpp',
  'record_format.cpp',
  'record_reader.cpp',
  'terminators.cpp',
)
