# The code that runs for every input, and the rest. The rest is optimised less, to build sooner.
search_sources = []
daemon_sources = []
subdir('support')
subdir('archive')
subdir('session')
subdir('config')
subdir('store')
subdir('execute')
subdir('triage')
subdir('feedback')
subdir('replay')
subdir('typed')
subdir('program')
subdir('corpus')
subdir('mutate')
subdir('schedule')
subdir('search')
subdir('workers')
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

# gcc forgets a precompiled header's pragmas, by which libstdc++ silences these in its own code.
silenced = []
if meson.get_compiler('cpp').get_id() == 'gcc'
  silenced = ['-Wno-array-bounds', '-Wno-stringop-overflow', '-Wno-stringop-overread']
  # In a group of sources, it takes each for a header.
  silenced += '-Wno-subobject-linkage'
endif
library_settings = {
  'dependencies': daemon_needs,
  'cpp_pch': 'precompiled/standard.h',
  'cpp_args': silenced,
}
less_optimised = get_option('optimization') == '2' ? ['optimization=1'] : []
daemon_dep = declare_dependency(
  link_with: [
    static_library('daemon', daemon_sources, kwargs: library_settings,
      link_with: [archive_library, capture_library, connection_library],
      override_options: less_optimised),
    static_library('search', search_sources, kwargs: library_settings),
  ],
  dependencies: daemon_needs,
)

daemon_programs = []
foreach name : ['ijond', 'ijonctl']
  daemon_programs += executable(name, name + '.cpp', dependencies: daemon_dep,
    override_options: less_optimised, install: true)
endforeach

# ijond looks for it in its own folder. It takes the fork server from the shim, and libc comes first
# so that it takes none of the functions that the shim stands in for.
supervisor_program = executable('ijon-supervisor', supervisor_sources,
  c_args: '-D_GNU_SOURCE',
  cpp_args: silenced,
  cpp_pch: 'precompiled/standard.h',
  dependencies: [daemon_dep, dependency('libseccomp', version: '>= 2.5', include_type: 'system')],
  link_args: ['-Wl,-lc', fork_server_library.full_path()],
  link_depends: fork_server_library,
  override_options: less_optimised + ['unity=off'],
  install: true,
)
