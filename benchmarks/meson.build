benchmark_dep = dependency('benchmark', required: false, include_type: 'system')
if benchmark_dep.found()
    benchmarks = executable('fctf-benchmark', 'elements.cpp', 'main.cpp', 'stages.cpp', dependencies: [support_dep, benchmark_dep])
    benchmark('speed', benchmarks, env: plugin_env, depends: plugin, timeout: 900)
endif
