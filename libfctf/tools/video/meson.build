video_libraries = [data_dep]
foreach name : ['gstreamer-app-1.0', 'gstreamer-video-1.0']
    video_libraries += dependency(name, version: '>= 1.22', kwargs: needed_by['cli'])
endforeach
video_lib = static_library(
    'fctf-video',
    'frames.cpp',
    'input.cpp',
    'pipeline.cpp',
    'pixels.cpp',
    dependencies: video_libraries,
    # The elements do the work on pixels.
    override_options: ['optimization=' + (get_option('b_sanitize') == 'none' ? '1' : '0')],
)
video_dep = declare_dependency(include_directories: '.', link_with: video_lib, dependencies: video_libraries)
