project('ijon', 'c', 'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'cpp_std=c++20', 'warning_level=3', 'optimization=2', 'debug=false'],
)

ijon_include = include_directories('include')
ijon_dep = declare_dependency(include_directories: ijon_include)
meson.override_dependency('ijon', ijon_dep)

# A parent project wants the headers, and should need none of the daemon's libraries for them.
if meson.is_subproject()
  meson.override_find_program('ijon-fuzz', files('instrument/wrapper/ijon-fuzz'))
  subdir_done()
endif

support_install_dir = get_option('libdir') / 'ijon'
install_headers('include/ijon.h')
install_headers('include/ijon/test.h', subdir: 'ijon')
import('pkgconfig').generate(
  name: 'ijon',
  description: 'Annotations that steer a fuzzer',
)

# Designated initialisers leave fields out on purpose.
add_project_arguments('-Wno-missing-field-initializers', language: 'cpp')

# gcc spends a sixth of its time on collecting its garbage, to save about 200 MiB.
if meson.get_compiler('cpp').get_id() == 'gcc'
  add_project_arguments('--param=ggc-min-heapsize=786432', language: 'cpp')
endif

# For C++ only, unlike b_sanitize: the shim is C, and is linked into the user's programs.
sanitizer_flags = {
  'none': [],
  'address': ['-fsanitize=address,undefined', '-fno-sanitize-recover=all', '-g1'],
  'thread': ['-fsanitize=thread', '-g1'],
}[get_option('sanitize')]
add_project_arguments(sanitizer_flags, language: 'cpp')
add_project_link_arguments(sanitizer_flags, language: 'cpp')

subdir('instrument')
subdir('daemon')
subdir('daemon/packaging')

# Meson builds a program beside its meson.build. Links gather them in one folder, for PATH.
bin_dir = meson.project_build_root() / 'bin'
run_command('mkdir', '-p', bin_dir, check: true)
run_command('ln', '-sf', '../daemon/ijond', '../daemon/ijonctl',
  '../instrument/wrapper/ijon-cc', '../instrument/wrapper/ijon-c++', bin_dir, check: true)
foreach name : scripts.keys()
  run_command('ln', '-sf', '../instrument/wrapper' / name, bin_dir, check: true)
endforeach

alias_target('daemon-programs', daemon_programs)
alias_target('programs', daemon_programs + [supervisor_program] + wrapper_programs + shim_archives)

subdir('samples')
if get_option('tests').allowed()
  subdir('test')
endif
