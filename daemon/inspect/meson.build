subdir('changes')
subdir('coverage')
subdir('crashes')
subdir('replay')
subdir('report')
subdir('roadblocks')
subdir('source')
daemon_sources += files(
  'commands.cpp',
  'distill.cpp',
  'listings.cpp',
  'session_commands.cpp',
  'trace.cpp',
  'variables.cpp',
)
