# Built on demand: `ninja sample-maze` puts the program and its config in samples/maze.
fs = import('fs')
sample_command = [wrapper_programs[0], '-O2', '@INPUT@', '-o', '@OUTPUT@']
sample_header = files('../include/ijon.h')

subdir('cache')
subdir('checksum')
subdir('length')
subdir('lookup')
subdir('maze')
subdir('protocol')
subdir('scroller')
subdir('server')
