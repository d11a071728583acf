alias_target('sample-length',
  fs.copyfile('ijon.toml'),
  custom_target(input: 'length.c', output: 'length', command: sample_command + ['-fsanitize=fuzzer'],
    depends: sample_needs, depend_files: sample_header),
)
