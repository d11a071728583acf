daemon_sources += files(
  'listing.cpp',
  'shrink.cpp',
  'transcript.cpp',
)
