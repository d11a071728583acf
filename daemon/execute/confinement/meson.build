search_sources += files(
  'confinement.cpp',
  'mounts.cpp',
)
