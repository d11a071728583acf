search_sources += files(
  'climb.cpp',
  'comparison_solver.cpp',
  'guard_repair.cpp',
  'health_check.cpp',
  'length_bounds.cpp',
  'trimmer.cpp',
  'worker.cpp',
)
