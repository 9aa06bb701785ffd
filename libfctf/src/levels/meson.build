levels_lib = static_library(
    'fctf-levels',
    'belly/belly_level.cpp',
    'body/body_level.cpp',
    'catalogue.cpp',
    'head/head_level.cpp',
    'head/scan.cpp',
    'head/tiles.cpp',
    'judges/decoys.cpp',
    'judges/head_network.cpp',
    'judges/head_svm.cpp',
    'looks/lessons.cpp',
    'looks/looks_level.cpp',
    dependencies: features_dep,
    kwargs: runtime_options,
)
levels_dep = declare_dependency(include_directories: '.', link_with: levels_lib, dependencies: features_dep)
