daemon_sources += files(
  'checkpoint_writer.cpp',
  'daemon.cpp',
  'group.cpp',
  'input_feeder.cpp',
  'job_results.cpp',
  'mutes.cpp',
  'requests.cpp',
  'sync_folder.cpp',
  'target.cpp',
  'target_registry.cpp',
)
