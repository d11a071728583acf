search_sources += files(
  'profile.cpp',
  'proposals.cpp',
  'selection.cpp',
  'survey.cpp',
)
