alias_target('sample-scroller',
  fs.copyfile('ijon.toml'),
  custom_target(input: 'scroller.c', output: 'scroller', command: sample_command,
    depends: sample_needs, depend_files: sample_header),
)
