# Builds against an installed fctf, or else against a copy in subprojects/fctf.
project('fctf-examples', 'c', 'cpp', default_options: ['c_std=c99', 'cpp_std=c++20', 'warning_level=3'])

fctf = dependency('fctf', fallback: 'fctf')
executable('raw-frames', 'raw_frames.c', dependencies: fctf)

opencv = dependency('opencv4', include_type: 'system', required: false, disabler: true)
executable('opencv-video', 'opencv_video.cpp', dependencies: [fctf, opencv])

fctf_gst = dependency('fctf-gst', required: false, disabler: true)
executable('appsink', 'appsink.c', dependencies: [fctf_gst, dependency('gstreamer-app-1.0', required: false, disabler: true)])
