# A plugin works only in the clang whose headers it was built with, so there is one for each version
# that has its development files here. Its references to LLVM are resolved when clang loads it.
pass_sources = files(
  'branches/branch_table.cpp',
  'branches/conditions.cpp',
  'branches/flows.cpp',
  'branches/include_places.cpp',
  'branches/marks.cpp',
  'branches/spelling.cpp',
  'branches/statements.cpp',
  'calls.cpp',
  'feedback.cpp',
  'hooks.cpp',
  'members.cpp',
  'outcomes.cpp',
  'plugin.cpp',
  'probes/condition.cpp',
  'probes/dependences.cpp',
  'probes/draft.cpp',
  'probes/emission.cpp',
  'probes/fresh_memory.cpp',
  'probes/limits.cpp',
  'probes/placement.cpp',
  'probes/variables.cpp',
  'seeds.cpp',
  'table.cpp',
  'varied/callers.cpp',
  'varied/calls.cpp',
  'varied/places.cpp',
)

pass_plugins = []
llvm_versions = ['14', '15', '16', '17', '18', '19', '20', '21', '22']
foreach version : get_option('pass').allowed() ? llvm_versions : []
  config = find_program('llvm-config-' + version, 'llvm-config', version: ['>=' + version,
    '<@0@'.format(version.to_int() + 1)], required: false)
  headers = config.found() ? run_command(config, '--includedir', check: true).stdout().strip() : ''
  if not config.found() or not import('fs').exists(headers / 'clang/AST/AST.h')
    continue
  endif
  # LLVM's headers are slow to compile, and more optimisation gains little.
  pass_plugins += shared_module('ijon-pass-' + version, pass_sources,
    name_prefix: '',
    cpp_pch: 'precompiled/llvm.h',
    cpp_args: ['-DNDEBUG', '-fno-rtti', '-fno-exceptions', '-fno-sanitize=all'],
    link_args: '-fno-sanitize=all',
    include_directories: [instrument_include, include_directories(headers, is_system: true)],
    gnu_symbol_visibility: 'inlineshidden',
    override_options: ['unity=off', 'optimization=1', 'b_sanitize=none', 'b_lto=false', 'b_coverage=false'],
    install: true,
    install_dir: support_install_dir,
  )
  # In the build tree, the wrappers look for it beside the shim.
  plugin = 'ijon-pass-@0@.so'.format(version)
  run_command('ln', '-sfn', '../pass' / plugin,
    meson.current_build_dir() / '../shim' / plugin, check: true)
endforeach

if get_option('pass').enabled() and pass_plugins.length() == 0
  error('the pass needs the development files of LLVM and clang, such as llvm-19-dev and libclang-19-dev')
endif
