cli_lib = static_library(
    'fctf-cli',
    'console.cpp',
    'detect.cpp',
    'eval.cpp',
    'footage.cpp',
    'import.cpp',
    'inspect.cpp',
    'main.cpp',
    'models.cpp',
    'outputs.cpp',
    'scan.cpp',
    'train.cpp',
    'watch.cpp',
    dependencies: [training_dep, video_dep, dependency('CLI11', kwargs: needed_by['cli'])],
    # Nothing here is hot, and CLI11 is slow to optimise.
    override_options: ['optimization=' + (get_option('b_sanitize') == 'none' ? '1' : '0')],
)
