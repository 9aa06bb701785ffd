base_lib = static_library(
    'fctf-base',
    'files.cpp',
    'geometry.cpp',
    'products.cpp',
    dependencies: base_libraries,
    kwargs: runtime_options,
)
base_dep = declare_dependency(include_directories: '.', link_with: base_lib, dependencies: base_libraries)
