daemon_sources += files(
  'changes.cpp',
  'directions.cpp',
  'job.cpp',
  'listing.cpp',
  'markdown.cpp',
  'paths.cpp',
  'places.cpp',
  'sarif.cpp',
)
