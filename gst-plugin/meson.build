gst_deps = []
foreach name : ['gstreamer-1.0', 'gstreamer-base-1.0', 'gstreamer-video-1.0']
    gst_deps += dependency(name, version: '>= 1.22', include_type: 'system')
endforeach

plugin_dir = get_option('gst_plugin_dir')
if plugin_dir == ''
    plugin_dir = get_option('libdir') / 'gstreamer-1.0'
endif

plugin = shared_module(
    'gstfctf',
    'base/element.cpp',
    'base/line_file.cpp',
    'base/properties.cpp',
    'elements/detect.cpp',
    'elements/log.cpp',
    'elements/overlay.cpp',
    'meta/pose_meta.cpp',
    'meta/regions.cpp',
    'meta/structure.cpp',
    'plugin.cpp',
    'video/frame.cpp',
    dependencies: [fctf_dep, gst_deps],
    gnu_symbol_visibility: 'inlineshidden',
    install: true,
    install_dir: plugin_dir,
    install_rpath: get_option('prefix') / get_option('libdir'),
)

# A registry of its own keeps the uninstalled plugin out of the user's.
plugin_env = {'GST_PLUGIN_PATH': meson.current_build_dir(), 'GST_REGISTRY': meson.project_build_root() / 'gst-registry.bin'}
meson.add_devenv(plugin_env)
