alias_target('sample-server',
  supervisor_program,
  fs.copyfile('ijon.toml'),
  custom_target(input: 'server.c', output: 'server', command: sample_command,
    depends: sample_needs, depend_files: sample_header),
)
