subdir('automatic')
subdir('records')
subdir('formats')
subdir('running')
subdir('snapshots')
subdir('stages')
subdir('techniques')
subdir('state')
search_sources += files(
  'fuzzer.cpp',
)
