daemon_sources += files(
  'charts.cpp',
  'html.cpp',
  'report.cpp',
  'sections.cpp',
  'source_view.cpp',
)
