stream_lib = static_library(
    'fctf-stream',
    'analyser.cpp',
    'frame_search.cpp',
    'layout.cpp',
    'motion_gate.cpp',
    'stream.cpp',
    'track.cpp',
    'tracker.cpp',
    'zones.cpp',
    dependencies: detector_dep,
    kwargs: runtime_options,
)
stream_dep = declare_dependency(include_directories: '.', link_with: stream_lib, dependencies: detector_dep)
