search_sources += files(
  'elf_section.cpp',
  'files.cpp',
  'log.cpp',
  'progress.cpp',
  'scratch_folder.cpp',
  'text.cpp',
  'unix_socket.cpp',
)
