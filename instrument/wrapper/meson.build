wrapper_dep = declare_dependency(
  include_directories: instrument_include,
  link_with: static_library('wrapper',
    files(
      'command.cpp',
      'compiler.cpp',
      'compiler_cache.cpp',
      'daemon_path.cpp',
      'first_ijon.cpp',
      'link.cpp',
      'macros.cpp',
      'plugin.cpp',
      'request.cpp',
      'response_file.cpp',
      'version_script.cpp',
    ),
    include_directories: instrument_include,
  ),
)

wrapper_programs = []
foreach name, language : {'ijon-cc': 'c', 'ijon-c++': 'cpp'}
  wrapper_programs += executable(name, 'main.cpp',
    cpp_args: [
      '-DIJON_LANGUAGE=' + language,
      '-DIJON_BIN_FOLDER="@0@"'.format(get_option('prefix') / get_option('bindir')),
      '-DIJON_SUPPORT_FOLDER="@0@"'.format(get_option('prefix') / support_install_dir),
    ],
    dependencies: wrapper_dep,
    install: true,
  )
endforeach

scripts = {
  'ijon-llvm-ar': 'archiver',
  'ijon-llvm-ranlib': 'archiver',
  'ijon-gcc-ar': 'archiver',
  'ijon-gcc-ranlib': 'archiver',
  'ijon-clang-scan-deps': 'scanner',
  'ijon-fuzz': 'ijon-fuzz',
}
foreach name, source : scripts
  wrapper_programs += import('fs').copyfile(source, name, install: true,
    install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x')
endforeach

install_data('fingerprint.h', install_dir: support_install_dir)
run_command('ln', '-sfn', meson.current_source_dir() / 'fingerprint.h',
  meson.current_build_dir() / '../shim/fingerprint.h', check: true)

# Beside the shim is a folder that holds only our headers. The wrappers put it on the include path.
install_data('../../include/ijon.h', install_dir: support_install_dir / 'include')
install_data('../../include/ijon/test.h', install_dir: support_install_dir / 'include/ijon')
run_command('ln', '-sfn', meson.project_source_root() / 'include',
  meson.current_build_dir() / '../shim/include', check: true)
