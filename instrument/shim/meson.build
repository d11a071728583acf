# The layers, from the lowest up. A file uses only its own layer and those before it.
shim_sources = files(
  'base/filter.c',
  'base/guarded.c',
  'base/libc.c',
  'base/modules.c',
  'base/process.c',
  'base/segment.c',
  'base/stand_ins.c',

  'feedback/calls.c',
  'feedback/comparisons.c',
  'feedback/counters.c',
  'feedback/hints.c',
  'feedback/hooks.c',
  'feedback/patches.c',
  'feedback/prefix.c',
  'feedback/strings.c',
  'feedback/tables.c',
  'feedback/texts.c',

  'faults/by_hand.c',
  'faults/children.c',
  'faults/error_stream.c',
  'faults/leaks.c',
  'faults/report.c',
  'faults/sanitizers.c',
  'faults/signals.c',
  'faults/watch.c',

  'probes/evaluation.c',
  'probes/reads.c',
  'probes/units.c',

  'delivery/cpp_streams.c',
  'delivery/delivery.c',
  'delivery/file.c',
  'delivery/input_trap.c',
  'delivery/private_files.c',
  'delivery/renaming.c',
  'delivery/stdin.c',

  'world/choices.c',
  'world/clock.c',
  'world/deadlines.c',
  'world/file_times.c',
  'world/random.c',
  'world/timers.c',
  'world/transfers.c',
  'world/waits.c',
  'world/world.c',

  'reuse/descriptors.c',
  'reuse/filter.c',
  'reuse/image.c',
  'reuse/kernel.c',
  'reuse/mappings.c',
  'reuse/pages.c',
  'reuse/signals.c',

  'running/forking.c',
  'running/leftovers.c',
  'running/modes.c',
  'running/persistent.c',
  'running/reused_process.c',
  'running/reusing.c',
  'running/runs.c',
  'running/sanitized_reuse.c',
  'running/server.c',
  'running/snapshot_process.c',
  'running/snapshots.c',

  'sessions/freezer.c',
  'sessions/interrupted_call.c',
  'sessions/passing_time.c',
  'sessions/repair.c',
  'sessions/threads.c',

  'entry/afl_loop.c',
  'entry/afl_macros.c',
  'entry/attach.c',
  'entry/earlier.c',
)

harness_sources = files(
  'entry/handover.c',
  'entry/harness.c',
  'entry/mutators.c',
  'entry/replay.c',
)

c_compiler = meson.get_compiler('c')
merge = [find_program('merge'), '@OUTPUT@', '@INPUT@', find_program('objcopy'),
  files('base/libc.names'), c_compiler.cmd_array()]

# Each part is also built for i386, with -32 in its name, where the compiler has a C library for it.
# Meson would remember the answer of an ordinary check, even after that library has been installed.
machines = {'': []}
if host_machine.cpu_family() == 'x86_64' and run_command(c_compiler.cmd_array(), '-m32',
    '-fsyntax-only', '-include', 'errno.h', '-x', 'c', '/dev/null', check: false).returncode() == 0
  machines += {'-32': ['-m32']}
endif

# The parts go into users' programs, so they are built the same way whatever the options are.
# IJON_OFF leaves only the layout of ijon.h, so that not every object has a copy of its functions.
# A file that needs them undefines it.
shim_archives = []
native_shim_archives = []
foreach suffix, machine : machines
  flags = ['-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', '-DIJON_OFF', '-g0', '-U_FORTIFY_SOURCE',
    '-fno-stack-protector', '-fno-semantic-interposition', machine]
  settings = {
    'include_directories': [ijon_include, instrument_include],
    'override_options': ['unity=off', 'optimization=2', 'b_sanitize=none', 'b_lto=false', 'b_coverage=false'],
    'pic': true,
  }
  installed = {'install': true, 'install_dir': support_install_dir}

  # These two are linked as single objects, whose calls of libc are redirected to base/libc.c.
  objects = []
  foreach name, sources : {'harness': harness_sources, 'shim': shim_sources}
    archive = static_library(name + suffix, sources, c_args: flags, kwargs: settings)
    if name + suffix == 'shim'
      fork_server_library = archive
    endif
    objects += custom_target('ijon-' + name + suffix,
      input: archive,
      output: 'ijon-' + name + suffix + '.o',
      command: [merge, machine],
      kwargs: installed,
    )
  endforeach
  shim_archives += objects

  # The engine is for a plain compiler. Its `main` draws in the harness, and that draws in the shim.
  foreach name, parts : {
    'library': [['-DIJON_IN_LIBRARY'], files('feedback/cut_off.c', 'feedback/hooks.c')],
    'calls': [['-DIJON_IN_LIBRARY'], files('world/wrapped_calls.c')],
    'new': [['-DIJON_IN_LIBRARY'], files('world/wrapped_new.c')],
    'deferred': [[], files('entry/afl_init.c')],
    'demand': [[], files('entry/demand.c')],
    'driver': [[], [files('entry/run_driver.c'), objects[0]]],
    'fallback': [[], files('entry/fallback_harness.c', 'entry/fallback_main.c')],
    'fence': [[], files('feedback/fence.c')],
    'engine': [[], [files('entry/engine_main.c', 'entry/run_driver.c'), objects]],
  }
    shim_archives += static_library('ijon-' + name + suffix, parts[1], c_args: [flags, parts[0]],
      kwargs: settings + installed)
  endforeach
  if suffix == ''
    native_shim_archives += shim_archives
  endif
endforeach

exports = import('fs').copyfile('exports.list', install: true, install_dir: support_install_dir)
shim_archives += exports
native_shim_archives += exports
