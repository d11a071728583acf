instrument_include = include_directories('.')

subdir('shim')
subdir('supervisor')
subdir('pass')
subdir('wrapper')
subdir('cmake')

# A sample is built by the newest clang, for this machine.
sample_needs = native_shim_archives + (pass_plugins.length() > 0 ? [pass_plugins[-1]] : [])
shim_archives += pass_plugins
