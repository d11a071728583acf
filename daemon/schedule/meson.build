search_sources += files(
  'power.cpp',
  'scheduler.cpp',
  'shares.cpp',
  'turn_queue.cpp',
)
