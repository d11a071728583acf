daemon_sources += files(
  'client.cpp',
  'daemon_commands.cpp',
  'display.cpp',
  'listings.cpp',
  'messages.cpp',
  'server.cpp',
  'subcommand.cpp',
)
