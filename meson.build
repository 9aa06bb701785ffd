project(
    'fctf',
    'cpp',
    version: '0.1.0',
    license: 'MIT',
    meson_version: '>= 1.0',
    default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=2', 'b_ndebug=if-release'],
)

cxx = meson.get_compiler('cpp')

add_project_arguments(
    '-DFCTF_VERSION="@0@"'.format(meson.project_version()),
    # Fused multiply-adds would round differently on processors that have them.
    '-ffp-contract=off',
    # Lets square roots be vectorised; nothing reads errno after one.
    '-fno-math-errno',
    language: 'cpp',
)

wanted = {}
foreach part : ['cli', 'gstreamer', 'tests']
    wanted += {part: get_option(part).disable_auto_if(meson.is_subproject())}
endforeach
pkgconfig = import('pkgconfig')

subdir('models')
subdir('libfctf')
if wanted['gstreamer'].allowed()
    subdir('gst-plugin')
endif

tests_wanted = wanted['tests'].require(wanted['cli'].allowed() and wanted['gstreamer'].allowed())
gst_check_dep = dependency('gstreamer-check-1.0', required: tests_wanted, include_type: 'system')
if gst_check_dep.found() and dependency('gmock', required: tests_wanted).found()
    subdir('examples')
    subdir('experiments')
    subdir('tests')
    subdir('benchmarks')
endif
