search_sources += files(
  'power.cpp',
  'scheduler.cpp',
  'shares.cpp',
  'steering.cpp',
  'turn_queue.cpp',
)
