instrument_include = include_directories('.')

subdir('shim')
subdir('supervisor')
subdir('pass')
subdir('wrapper')
subdir('cmake')

shim_archives += pass_plugins
