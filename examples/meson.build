# The tests build these against an installed copy. Here they get the project's warnings and linters.
c99 = ['c_std=c99']
executable('raw-frames', 'embedding/raw_frames.c', dependencies: fctf_dep, override_options: c99)
executable('opencv-video', 'embedding/opencv_video.cpp', dependencies: [fctf_dep, opencv_dep])
executable('appsink', 'embedding/appsink.c', dependencies: [fctf_gst_dep, gst_app_dep], override_options: c99)
