search_sources += files(
  'campaign.cpp',
  'fault_log.cpp',
  'import_queue.cpp',
  'placements.cpp',
  'reporting.cpp',
  'resume.cpp',
  'sampling.cpp',
  'shared_state.cpp',
  'stability.cpp',
  'statistics.cpp',
  'steering.cpp',
  'verdict.cpp',
)
