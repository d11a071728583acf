alias_target('sample-checksum',
  fs.copyfile('ijon.toml'),
  custom_target(input: 'checksum.c', output: 'checksum', command: sample_command,
    depends: sample_needs, depend_files: sample_header),
  custom_target(input: 'checksum.c', output: 'checksum-patched',
    command: sample_command + ['-DSKIP_CHECK'], depends: sample_needs, depend_files: sample_header),
)
