search_sources += files(
  'coverage_corpus.cpp',
  'coverage_queue.cpp',
  'find.cpp',
  'max_corpus.cpp',
)
