# CMake looks here under each prefix, and takes the parent of a folder on PATH for a prefix.
package_dir = 'share/cmake/ijon'
settings = {
  'includedir': '../../..' / get_option('includedir'),
  'bindir': '../../..' / get_option('bindir'),
  'version': meson.project_version(),
}

install_data('ijonConfig.cmake', install_dir: package_dir)
foreach name : ['places.cmake', 'ijonConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, configuration: settings,
    install_dir: package_dir)
endforeach

built_package = meson.project_build_root() / package_dir
run_command('mkdir', '-p', built_package, check: true)
run_command('ln', '-sf', meson.current_source_dir() / 'ijonConfig.cmake',
  meson.current_build_dir() / 'ijonConfigVersion.cmake', built_package, check: true)
