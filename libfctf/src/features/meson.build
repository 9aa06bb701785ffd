features_lib = static_library(
    'fctf-features',
    'activation.cpp',
    'binary_edges.cpp',
    'channels.cpp',
    'grey.cpp',
    'hog.cpp',
    'patch_network.cpp',
    'pose_feature.cpp',
    'pose_responses.cpp',
    'pyramid.cpp',
    'resample.cpp',
    'turning.cpp',
    'window_maps.cpp',
    dependencies: base_dep,
    kwargs: runtime_options,
)
features_dep = declare_dependency(include_directories: '.', link_with: features_lib, dependencies: base_dep)
