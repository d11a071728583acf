daemon_sources += files(
  'buffers.cpp',
  'causes.cpp',
  'outside.cpp',
  'program.cpp',
  'quantities.cpp',
  'reach.cpp',
  'sightings.cpp',
  'uncalled.cpp',
  'values.cpp',
)
