alias_target('sample-cache',
  fs.copyfile('ijon.toml'),
  custom_target(input: 'cache.cpp', output: 'cache',
    command: [wrapper_programs[1], '-std=c++17', '-O2', '@INPUT@', '-o', '@OUTPUT@'],
    depends: sample_needs, depend_files: sample_header + files('../../include/ijon/test.h')),
)
