daemon_sources += files('names.cpp')

# The one file that knows libarchive, or its stand-in.
libarchive_dep = dependency('libarchive', required: get_option('archives'), include_type: 'system')
archive_library = static_library('archive-reader',
  libarchive_dep.found() ? 'reader.cpp' : 'no_reader.cpp',
  include_directories: include_directories('..'),
  dependencies: libarchive_dep,
)
