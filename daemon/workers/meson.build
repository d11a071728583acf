daemon_sources += files(
  'campaign_loop.cpp',
  'cpu_claim.cpp',
  'fair_share.cpp',
  'fuzzer_pool.cpp',
  'workers.cpp',
)
