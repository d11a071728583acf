subdir('automatic')
subdir('records')
subdir('formats')
subdir('running')
subdir('snapshots')
subdir('stages')
subdir('state')
search_sources += files(
  'fuzzer.cpp',
)
