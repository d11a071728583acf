search_sources += files(
  'fault_map.cpp',
  'max_map.cpp',
  'observer.cpp',
  'site_registry.cpp',
)
