detector_lib = static_library(
    'fctf-detector',
    'cat_search.cpp',
    'detector.cpp',
    'hierarchy.cpp',
    'model_format.cpp',
    'suppression.cpp',
    embedded['cat.fctf'],
    dependencies: levels_dep,
    kwargs: runtime_options,
)
detector_dep = declare_dependency(include_directories: '.', link_with: detector_lib, dependencies: levels_dep)
