wrapper_dep = declare_dependency(
  include_directories: instrument_include,
  link_with: static_library('wrapper',
    files(
      'command.cpp',
      'compiler.cpp',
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

archivers = ['ijon-llvm-ar', 'ijon-llvm-ranlib', 'ijon-gcc-ar', 'ijon-gcc-ranlib']
foreach name : archivers
  wrapper_programs += import('fs').copyfile('archiver', name, install: true,
    install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x')
endforeach

# Beside the shim is a folder that holds only ijon.h. The wrappers put it on the include path.
install_data('../../include/ijon.h', install_dir: support_install_dir / 'include')
run_command('ln', '-sfn', meson.project_source_root() / 'include',
  meson.current_build_dir() / '../shim/include', check: true)
