subdir('confinement')
subdir('delivery')
subdir('drivers')
search_sources += files(
  'decode.cpp',
  'launcher.cpp',
  'probe_channel.cpp',
  'process.cpp',
  'sanitizer_options.cpp',
  'segment.cpp',
  'site.cpp',
  'snapshot_table.cpp',
  'startup.cpp',
  'watchdog.cpp',
)
