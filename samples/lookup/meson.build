alias_target('sample-lookup',
  fs.copyfile('ijon.toml'),
  custom_target(input: 'lookup.c', output: 'lookup', command: sample_command + ['-fsanitize=fuzzer'],
    depends: sample_needs, depend_files: sample_header),
)
