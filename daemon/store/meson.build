daemon_sources += files(
  'afl_files.cpp',
  'best_export.cpp',
  'input_pack.cpp',
  'output_folder.cpp',
  'packed_queue.cpp',
  'queue_census.cpp',
  'record.cpp',
  'seeds.cpp',
  'target_folder.cpp',
  'target_writer.cpp',
)
