catch_dep = dependency('catch2', required: get_option('tests'), include_type: 'system')
if not catch_dep.found()
  subdir_done()
endif

# The tests spend their time in other programs, so optimising them would only slow the build.
test_options = ['optimization=0', 'unity=off']
test_include = include_directories('..')

test_support_dep = declare_dependency(
  include_directories: test_include,
  dependencies: catch_dep,
  link_with: static_library('test-support',
    files(
      'support/campaign.cpp',
      'support/compile.cpp',
      'support/files.cpp',
      'support/main.cpp',
      'support/paths.cpp',
      'support/process.cpp',
    ),
    cpp_args: [
      '-DIJON_SOURCE_ROOT="@0@"'.format(meson.project_source_root()),
      '-DIJON_BUILD_ROOT="@0@"'.format(meson.project_build_root()),
    ],
    include_directories: test_include,
    dependencies: catch_dep,
    override_options: test_options,
  ),
)

subdir('unit')
subdir('end_to_end')
subdir('fuzz')
