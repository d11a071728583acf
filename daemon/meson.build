daemon_sources = []
subdir('support')
subdir('archive')
subdir('session')
subdir('config')
subdir('store')
subdir('execute')
subdir('triage')
subdir('feedback')
subdir('probes')
subdir('corpus')
subdir('mutate')
subdir('schedule')
subdir('search')
subdir('inspect')
subdir('fleet')
subdir('control')
subdir('service')
subdir('libfuzzer')

daemon_needs = declare_dependency(
  compile_args: '-DIJON_VERSION="@0@"'.format(meson.project_version()),
  include_directories: [include_directories('.'), instrument_include, ijon_include],
  dependencies: [
    # Boost.Interprocess is all headers, and comes with any module.
    dependency('boost', modules: ['program_options'], include_type: 'system'),
    dependency('libxxhash', include_type: 'system'),
    dependency('nlohmann_json', include_type: 'system'),
    dependency('threads'),
    dependency('tomlplusplus', include_type: 'system'),
  ],
)

daemon_dep = declare_dependency(
  link_with: static_library('daemon', daemon_sources,
    dependencies: daemon_needs, link_with: [archive_library, capture_library, connection_library]),
  dependencies: daemon_needs,
)

daemon_programs = []
foreach name : ['ijond', 'ijonctl']
  daemon_programs += executable(name, name + '.cpp', dependencies: daemon_dep, install: true)
endforeach
