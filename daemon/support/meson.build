search_sources += files(
  'diff.cpp',
  'elf_section.cpp',
  'files.cpp',
  'log.cpp',
  'progress.cpp',
  'scratch_folder.cpp',
  'text.cpp',
  'unix_socket.cpp',
)
