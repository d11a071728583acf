search_sources += files(
  'delivery.cpp',
  'file_delivery.cpp',
  'input_mark.cpp',
  'socket_delivery.cpp',
  'stdin_delivery.cpp',
)
