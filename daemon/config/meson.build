daemon_sources += files(
  'cgroup.cpp',
  'command_line.cpp',
  'config_file.cpp',
  'libfuzzer/companions.cpp',
  'libfuzzer/flags.cpp',
  'options.cpp',
  'plan.cpp',
  'redis_address.cpp',
  'toml_depth.cpp',
)
