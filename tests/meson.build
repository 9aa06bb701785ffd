support_deps = [training_dep, json_dep, fctf_gst_dep, gst_deps, gst_check_dep, linear_dep]
support_args = [
    '-DFCTF_FUZZ_CASES="@0@"'.format(meson.current_source_dir() / 'fuzz/cases'),
    '-DFCTF_SAMPLE="@0@"'.format(meson.project_source_root() / 'examples/chelsea.png'),
    '-DFCTF_MODEL="@0@"'.format(meson.project_source_root() / 'models/cat.fctf'),
    '-DFCTF_TOY_MODEL="@0@"'.format(meson.current_build_dir() / 'toy.fctf'),
]
support_dep = declare_dependency(
    link_with: static_library(
        'test-support',
        'fuzz/seeds.cpp',
        'fuzz/targets.cpp',
        'support/harness.cpp',
        'support/pictures.cpp',
        'support/plain.cpp',
        'support/reference_solvers.cpp',
        'support/toy_cats.cpp',
        cpp_args: support_args,
        dependencies: support_deps,
    ),
    compile_args: support_args,
    include_directories: '.',
    dependencies: support_deps,
)

toy_model = custom_target(
    output: 'toy.fctf',
    command: executable('write-toy-model', 'support/write_toy_model.cpp', dependencies: support_dep),
    build_by_default: true,
)

suites = {
    'unit': ['body', 'boosting', 'c_api', 'dataset', 'dense_network', 'detector', 'extremes', 'features', 'format', 'fuzz', 'hierarchy', 'import', 'kernels', 'looks', 'network', 'output', 'paper', 'pictures', 'stream', 'svm', 'tracker', 'training', 'zones'],
    'plugin': ['crop', 'detect', 'live', 'log', 'metas', 'overlay', 'streams', 'stress', 'zones'],
}
foreach suite, names : suites
    sources = suite == 'plugin' ? ['support/glib_locks.cpp'] : []
    foreach name : names
        sources += suite / name + '_test.cpp'
    endforeach
    # The tests' own code is quicker to run than to optimise, above all under the sanitizers.
    level = get_option('b_sanitize') == 'none' ? '1' : '0'
    tests = executable(suite + '-tests', sources, cpp_args: analytics_args, dependencies: [support_dep, gtest_deps, analytics_dep], override_options: ['optimization=' + level])
    test(suite, tests, env: plugin_env + {'G_DEBUG': 'fatal-warnings'}, depends: [plugin, toy_model], protocol: 'gtest', timeout: 1200)
endforeach

# Only clang can link it.
executable('fuzzer', 'fuzz/main.cpp', dependencies: support_dep, link_args: '-fsanitize=fuzzer', build_by_default: false)

# test_installed.py links and runs it. Here it gets the project's warnings and linters.
static_library('first-release', 'command/first_release.c', override_options: c99)

foreach header : public_headers
    name = import('fs').stem(header)
    source = configure_file(input: 'support/header_alone.cpp.in', output: name + '_alone.cpp', configuration: {'name': name})
    static_library(name + '-alone', source, include_directories: public_includes, dependencies: name == 'opencv' ? opencv_dep : [])
endforeach

# Debian's PyGObject is for Debian's Python.
python = find_program('/usr/bin/python3', 'python3')
foreach name : ['accuracy', 'bindings', 'command', 'docs', 'examples', 'installed', 'limits', 'python', 'scan', 'teaching', 'training', 'watch']
    test(
        name,
        python,
        args: ['-m', 'unittest', '-v', 'test_' + name],
        workdir: meson.current_source_dir() / 'command',
        env: plugin_env + {
            'FCTF_BUILD': meson.project_build_root(),
            'FCTF_COMMAND': fctf_command.full_path(),
            'FCTF_VARY': vary_command.full_path(),
            'FCTF_PLUGIN': plugin.full_path(),
            'FCTF_TOY_MODEL': toy_model.full_path(),
            'PYTHONDONTWRITEBYTECODE': '1',
            'PYTHONPATH': meson.project_build_root() / 'python',
        },
        depends: [fctf_command, manual_pages, vary_command, plugin, toy_model, name in ['docs', 'python'] ? python_package : []],
        timeout: 1200,
    )
endforeach
