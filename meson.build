project(
    'fctf',
    'cpp',
    version: '0.2.0',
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

# Every package that only one part uses is asked for with `kwargs: needed_by[part]`. If it is missing, a part that is
# enabled stops the setup, and one that is on auto loses all of its targets.
wanted = {}
needed_by = {}
foreach part : ['cli', 'gstreamer', 'tests', 'benchmarks']
    wanted += {part: get_option(part).disable_auto_if(meson.is_subproject())}
    needed_by += {part: {'required': wanted[part], 'disabler': true, 'include_type': 'system'}}
endforeach
pkgconfig = import('pkgconfig')

fctf_command = disabler()
plugin = disabler()
analytics_dep = disabler()
benchmarks = disabler()

subdir('models')
subdir('libfctf')
if wanted['gstreamer'].allowed()
    subdir('gst-plugin')
endif
get_option('analytics').require(plugin.found(), error_message: 'it needs the plugin')

testing = false
if wanted['tests'].require(fctf_command.found() and plugin.found(), error_message: 'they need the command and the plugin').allowed()
    gst_app_dep = dependency('gstreamer-app-1.0', kwargs: needed_by['tests'])
    gst_check_dep = dependency('gstreamer-check-1.0', kwargs: needed_by['tests'])
    gtest_deps = [dependency('gtest', main: true, kwargs: needed_by['tests']), dependency('gmock', kwargs: needed_by['tests'])]
    linear_dep = cxx.find_library('linear', has_headers: 'linear.h', required: wanted['tests'], disabler: true)
    testing = declare_dependency(dependencies: [gst_app_dep, gst_check_dep, gtest_deps, linear_dep]).found()
    testing = testing and add_languages('c', native: false, required: wanted['tests'])
endif
if testing or get_option('python')
    subdir('python/fctf')
endif
if testing
    subdir('examples')
    subdir('experiments')
    subdir('tests')
endif
if wanted['benchmarks'].require(testing, error_message: 'they need the tests').allowed()
    subdir('benchmarks')
endif

summary(
    {
        'cli': fctf_command.found(),
        'gstreamer': plugin.found(),
        'analytics': plugin.found() and analytics_dep.found(),
        'tests': testing,
        'benchmarks': benchmarks.found(),
    },
    bool_yn: true,
)
