# The tests build these against an installed copy. Here they get the project's warnings and linters.
executable('raw-frames', 'embedding/raw_frames.c', dependencies: fctf_dep)
executable('opencv-video', 'embedding/opencv_video.cpp', dependencies: [fctf_dep, opencv_dep])
executable('appsink', 'embedding/appsink.c', dependencies: [fctf_gst_dep, dependency('gstreamer-app-1.0', include_type: 'system')])
