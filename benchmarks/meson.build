benchmark_dep = dependency('benchmark', kwargs: needed_by['benchmarks'])
benchmarks = executable('fctf-benchmark', 'elements.cpp', 'main.cpp', 'stages.cpp', dependencies: [support_dep, video_dep, benchmark_dep])
benchmark('speed', benchmarks, env: plugin_env, depends: plugin, timeout: 900)
