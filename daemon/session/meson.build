daemon_sources += files(
  'address.cpp',
  'capture/capture.cpp',
  'capture/packet.cpp',
  'capture/pcapng.cpp',
  'capture/tcp_stream.cpp',
  'carry.cpp',
  'conversation.cpp',
  'directive.cpp',
  'endpoint.cpp',
  'messages.cpp',
  'player.cpp',
  'sender.cpp',
)

# The one file that knows libpcap, or its stand-in.
libpcap_dep = dependency('libpcap', required: get_option('captures'), include_type: 'system')
capture_library = static_library('capture-reader',
  libpcap_dep.found() ? 'capture/reader.cpp' : 'capture/no_reader.cpp',
  include_directories: include_directories('..'),
  dependencies: libpcap_dep,
)
