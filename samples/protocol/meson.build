alias_target('sample-protocol',
  fs.copyfile('ijon.toml'),
  custom_target(input: 'protocol.c', output: 'protocol', command: sample_command + ['-fsanitize=fuzzer'],
    depends: sample_needs, depend_files: sample_header),
)
