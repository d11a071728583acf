# The stages of a worker, the most urgent first. NAME is in NAME_stage.cpp, which defines
# make_NAME_stage. Havoc always has work, so it comes last. See stage.h.
stage_names = [
  'build_check',
  'calibration',
  'import',
  'verification',
  'example',
  'automatic',
  'annotation_climb',
  'record_learning',
  'next_line',
  'next_record',
  'variation',
  'comparison',
  'solver',
  'outline',
  'size_field',
  'limit',
  'havoc',
]

assert(stage_names[-1] == 'havoc', 'a stage that comes after havoc would never run')

stage_list = []
foreach name : stage_names
  search_sources += files(name + '_stage.cpp')
  stage_list += 'apply(@0@)'.format(name)
endforeach
configure_file(output: 'stage_list.h',
  configuration: {'IJON_EACH_STAGE(apply)': ' '.join(stage_list)})

search_sources += files('entry_stage.cpp', 'tracing_stage.cpp')
