daemon_sources += files(
  'group_stream.cpp',
  'fleet_group.cpp',
  'link.cpp',
  'fleet_status.cpp',
  'session.cpp',
)

# The one file that knows hiredis, or its stand-in.
hiredis_dep = dependency('hiredis', required: get_option('redis'), include_type: 'system')
connection_library = static_library('connection',
  hiredis_dep.found() ? 'connection.cpp' : 'no_connection.cpp',
  include_directories: include_directories('..'),
  dependencies: [hiredis_dep, dependency('threads')],
)
