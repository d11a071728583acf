instrument_include = include_directories('.')

subdir('shim')
subdir('pass')
subdir('wrapper')

shim_archives += pass_plugins
