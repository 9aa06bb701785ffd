public_headers = files(
    'include/fctf/cat.h',
    'include/fctf/detector.h',
    'include/fctf/draw.h',
    'include/fctf/error.h',
    'include/fctf/export.h',
    'include/fctf/fctf.h',
    'include/fctf/image.h',
    'include/fctf/json.h',
    'include/fctf/model.h',
    'include/fctf/opencv.h',
    'include/fctf/report.h',
    'include/fctf/stream.h',
)
install_headers(public_headers, subdir: 'fctf')

public_includes = include_directories('include')
json_dep = dependency('nlohmann_json', include_type: 'system')

subdir('src')

libfctf = library(
    'fctf',
    link_whole: [base_lib, features_lib, levels_lib, detector_lib, stream_lib, api_lib],
    dependencies: base_libraries,
    link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    link_depends: 'exports.map',
    # The first number rises when the C++ API's layouts change.
    version: '1.0.0',
    install: true,
)
if get_option('default_library') != 'static'
    # The name by which C programs built with 0.1.0 ask for it.
    install_symlink('libfctf.so.0', pointing_to: 'libfctf.so.1', install_dir: get_option('libdir'))

    # Meson's own generator would need CMake to build.
    foreach file : ['fctf-config.cmake', 'fctf-config-version.cmake']
        configure_file(
            input: 'cmake' / file + '.in',
            output: file,
            format: 'cmake@',
            configuration: {
                'version': meson.project_version(),
                'libdir': get_option('prefix') / get_option('libdir'),
                'includedir': get_option('prefix') / get_option('includedir'),
            },
            install_dir: get_option('libdir') / 'cmake/fctf',
        )
    endforeach
endif
fctf_dep = declare_dependency(link_with: libfctf, include_directories: public_includes)
meson.override_dependency('fctf', fctf_dep)
pkgconfig.generate(
    name: 'fctf',
    description: 'Finds cats and their poses in pictures',
    # Given the library itself, Meson would make its users install the headers of all that it links.
    libraries: get_option('default_library') == 'shared' ? ['-L${libdir}', '-lfctf'] : libfctf,
)

if wanted['cli'].allowed()
    subdir('tools')
    fctf_command = executable('fctf', link_whole: cli_lib, install: true)

    manual_pages = []
    help2man = find_program('help2man', required: false)
    foreach command, summary : help2man.found() and meson.can_run_host_binaries() ? {
        '': 'find cats and their poses in videos and pictures',
        'detect': 'find the cats in pictures',
        'eval': 'measure a model on labelled pictures',
        'import': 'make a labels.csv from other annotations',
        'inspect': 'describe a model or a data set',
        'merge': 'show the visits of several runs on one page',
        'scan': 'find the visits in recordings',
        'train': 'learn or adapt a model',
        'watch': 'record the visits that cameras see',
    } : {}
        page = '-'.join(('fctf ' + command).split())
        manual_pages += custom_target(
            input: configure_file(input: 'tools/cli/manual.h2m.in', output: page + '.h2m', configuration: {'page': page, 'summary': summary}),
            output: page + '.1',
            command: [
                help2man,
                ['--no-info', '--include=@INPUT@', '--output=@OUTPUT@'],
                ['--help-option', command + ' --help', '--version-string', meson.project_version()],
                fctf_command,
            ],
            install: true,
            install_dir: get_option('mandir') / 'man1',
        )
    endforeach
endif
