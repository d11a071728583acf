daemon_sources += files(
  'files.cpp',
  'log.cpp',
  'progress.cpp',
  'scratch_folder.cpp',
  'text.cpp',
  'unix_socket.cpp',
)
