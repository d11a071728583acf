daemon_sources += files(
  'buffers.cpp',
  'causes.cpp',
  'outside.cpp',
  'program.cpp',
  'reach.cpp',
  'sightings.cpp',
  'uncalled.cpp',
  'values.cpp',
)
