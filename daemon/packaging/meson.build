man1 = get_option('mandir') / 'man1'
man3 = get_option('mandir') / 'man3'
bash = get_option('datadir') / 'bash-completion/completions'
zsh = get_option('datadir') / 'zsh/site-functions'

manuals = custom_target('manuals',
  input: [daemon_programs, '../../docs/building.md', '../../docs/annotating.md'],
  command: [find_program('generate'), meson.project_version(), '@INPUT@', '@OUTDIR@'],
  depend_files: ['completions.py', 'help_text.py', 'manuals.py'],
  env: {'PYTHONDONTWRITEBYTECODE': '1'},
  output: ['ijond.1', 'ijonctl.1', 'ijon-cc.1', 'ijon-c++.1', 'ijon.h.3',
    'ijond', 'ijonctl', '_ijond', '_ijonctl'],
  install: true,
  install_dir: [man1, man1, man1, man1, man3, bash, bash, zsh, zsh],
  install_mode: 'rw-r--r--',
)

configure_file(input: 'ijond@.service.in', output: 'ijond@.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  install_dir: 'lib/systemd/user',
)

documents = get_option('datadir') / 'doc/ijon'
install_data('../../README.md', '../../CHANGELOG.md', '../../LICENSE', install_dir: documents)
install_subdir('../../docs', install_dir: documents)
foreach folder : ['samples', 'samples/studies/changes', 'samples/studies/state',
    'samples/studies/values', 'test/bench']
  install_data('../..' / folder / 'README.md', install_dir: documents / folder)
endforeach
install_data('../../samples/maze/maze.c', '../../samples/maze/ijon.toml',
  install_dir: documents / 'samples/maze')
