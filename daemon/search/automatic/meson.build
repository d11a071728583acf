search_sources += files(
  'for_roadblocks.cpp',
  'for_variables.cpp',
  'profile.cpp',
  'proposals.cpp',
  'selection.cpp',
  'survey.cpp',
)
