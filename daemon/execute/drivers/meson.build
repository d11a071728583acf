search_sources += files(
  'driver.cpp',
  'exec_driver.cpp',
  'fork_server_driver.cpp',
  'process_executor.cpp',
  'server_family.cpp',
  'wrapper_driver.cpp',
)
