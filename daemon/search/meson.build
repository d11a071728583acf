subdir('automatic')
subdir('formats')
subdir('running')
subdir('snapshots')
subdir('stages')
subdir('state')
daemon_sources += files(
  'fuzzer.cpp',
)
