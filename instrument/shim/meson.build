# The layers, from the lowest up. A file uses only its own layer and those before it.
shim_sources = files(
  'base/modules.c',
  'base/process.c',
  'base/segment.c',

  'feedback/calls.c',
  'feedback/comparisons.c',
  'feedback/counters.c',
  'feedback/hooks.c',
  'feedback/patches.c',
  'feedback/prefix.c',
  'feedback/strings.c',
  'feedback/tables.c',

  'faults/signals.c',

  'delivery/delivery.c',
  'delivery/file.c',
  'delivery/input_trap.c',
  'delivery/stdin.c',

  'running/forking.c',
  'running/leftovers.c',
  'running/modes.c',
  'running/persistent.c',
  'running/runs.c',
  'running/server.c',
  'running/snapshot_process.c',
  'running/snapshots.c',

  'entry/afl_loop.c',
  'entry/attach.c',
)

# These archives go into users' programs, so they are built the same way whatever the options are.
# IJON_OFF leaves only the layout of ijon.h, so that not every object has a copy of its functions.
# A file that needs them undefines it.
shim_archives = []
foreach name, parts : {
  'shim': [[], shim_sources],
  'library': [['-DIJON_IN_LIBRARY'], files('feedback/hooks.c')],
  'harness': [[], files('entry/harness.c', 'entry/mutators.c')],
  'deferred': [[], files('entry/afl_init.c')],
  'fence': [[], files('feedback/fence.c')],
}
  shim_archives += static_library('ijon-' + name, parts[1],
    c_args: ['-D_GNU_SOURCE', '-DIJON_OFF', '-g0', '-U_FORTIFY_SOURCE', '-fno-stack-protector',
      '-fno-semantic-interposition', parts[0]],
    include_directories: [ijon_include, instrument_include],
    override_options: ['optimization=2', 'b_sanitize=none', 'b_lto=false', 'b_coverage=false'],
    pic: true,
    install: true,
    install_dir: support_install_dir,
  )
endforeach

shim_archives += import('fs').copyfile('exports.list', install: true,
  install_dir: support_install_dir)
