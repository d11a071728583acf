alias_target('sample-maze',
  fs.copyfile('ijon.toml'),
  custom_target(input: 'maze.c', output: 'maze', command: sample_command,
    depends: sample_needs, depend_files: sample_header),
)
