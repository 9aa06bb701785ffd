api_lib = static_library(
    'fctf-api',
    'c_api.cpp',
    'draw.cpp',
    'json.cpp',
    'lettering.cpp',
    dependencies: [stream_dep, json_dep, dependency('pangocairo', include_type: 'system')],
    kwargs: runtime_options,
)
api_dep = declare_dependency(include_directories: '.', link_with: api_lib, dependencies: stream_dep)
