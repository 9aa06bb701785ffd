video_libraries = [data_dep, dependency('libmosquitto', version: '>= 2.0.11', kwargs: needed_by['cli'])]
foreach name : ['gstreamer-app-1.0', 'gstreamer-video-1.0']
    video_libraries += dependency(name, version: '>= 1.22', kwargs: needed_by['cli'])
endforeach
video_lib = static_library(
    'fctf-video',
    'address.cpp',
    'broker.cpp',
    'clips.cpp',
    'folder.cpp',
    'frames.cpp',
    'home.cpp',
    'hook.cpp',
    'input.cpp',
    'json_lines.cpp',
    'pipeline.cpp',
    'pixels.cpp',
    'recorder.cpp',
    'recordings.cpp',
    'reel.cpp',
    'scanner.cpp',
    'visit.cpp',
    'visits_page.cpp',
    'watcher.cpp',
    'window.cpp',
    'writer.cpp',
    custom_target(input: 'page.html', output: 'page.cpp', command: [embed, 'embeddedVisitsPage', '@INPUT@', '@OUTPUT@']),
    dependencies: video_libraries,
    # The elements and the libraries do the work on pixels.
    override_options: ['optimization=' + (get_option('b_sanitize') == 'none' ? '1' : '0')],
)
video_dep = declare_dependency(include_directories: '.', link_with: video_lib, dependencies: video_libraries)
