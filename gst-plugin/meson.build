gst_deps = []
foreach name : ['gstreamer-1.0', 'gstreamer-base-1.0', 'gstreamer-video-1.0']
    gst_deps += dependency(name, version: '>= 1.22', kwargs: needed_by['gstreamer'])
endforeach

analytics_dep = dependency('gstreamer-analytics-1.0', version: '>= 1.24', required: get_option('analytics'), include_type: 'system')
analytics_args = analytics_dep.found() ? ['-DFCTF_HAVE_ANALYTICS', '-DGST_USE_UNSTABLE_API'] : []

plugin_dir = get_option('gst_plugin_dir')
if plugin_dir == ''
    plugin_dir = get_option('libdir') / 'gstreamer-1.0'
endif

install_headers('include/fctf/gstmeta.h', subdir: 'fctf')
fctf_gst_dep = declare_dependency(include_directories: ['include', public_includes], dependencies: gst_deps[0])
meson.override_dependency('fctf-gst', fctf_gst_dep)
pkgconfig.generate(name: 'fctf-gst', description: 'Reads the poses that fctfdetect attaches', requires: gst_deps[0])

plugin = shared_module(
    'gstfctf',
    'crop.cpp',
    'detect.cpp',
    'detect_settings.cpp',
    'element.cpp',
    'event_feed.cpp',
    'framing.cpp',
    'log.cpp',
    'overlay.cpp',
    'plugin.cpp',
    'pose_meta.cpp',
    'report_structure.cpp',
    'standard_metas.cpp',
    'video.cpp',
    'zoom.cpp',
    cpp_args: analytics_args,
    dependencies: [fctf_dep, fctf_gst_dep, gst_deps, analytics_dep, dependency('gdk-pixbuf-2.0', kwargs: needed_by['gstreamer'])],
    gnu_symbol_visibility: 'inlineshidden',
    link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    link_depends: 'exports.map',
    install: true,
    install_dir: plugin_dir,
    install_rpath: get_option('prefix') == '/usr' ? '' : get_option('prefix') / get_option('libdir'),
)

# A registry of its own keeps the uninstalled plugin out of the user's.
plugin_env = {'GST_PLUGIN_PATH': meson.current_build_dir(), 'GST_REGISTRY': meson.project_build_root() / 'gst-registry.bin'}
meson.add_devenv(plugin_env)
