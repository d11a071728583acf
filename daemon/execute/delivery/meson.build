daemon_sources += files(
  'delivery.cpp',
  'file_delivery.cpp',
  'stdin_delivery.cpp',
)
