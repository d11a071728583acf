daemon_sources += files(
  'campaign.cpp',
  'import_queue.cpp',
)
