api_lib = static_library(
    'fctf-api',
    'c_arguments.cpp',
    'c_functions.cpp',
    'draw.cpp',
    'glyphs.cpp',
    'json.cpp',
    'painter.cpp',
    dependencies: [stream_dep, json_dep],
    kwargs: runtime_options,
)
api_dep = declare_dependency(include_directories: '.', link_with: api_lib, dependencies: stream_dep)
