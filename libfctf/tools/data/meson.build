opencv_dep = dependency('opencv4', kwargs: needed_by['cli'])
data_libraries = [
    api_dep,
    json_dep,
    opencv_dep,
    dependency('glib-2.0', kwargs: needed_by['cli']),
    dependency('libjpeg', kwargs: needed_by['cli']),
    dependency('vips-cpp', kwargs: needed_by['cli']),
    dependency('pugixml', kwargs: needed_by['cli']),
    dependency('yaml-cpp', kwargs: needed_by['cli']),
    cxx.find_library('csv', has_headers: 'csv.h', required: wanted['cli'], disabler: true),
]
data_lib = static_library(
    'fctf-data',
    'evaluation/page.cpp',
    'evaluation/scoring.cpp',
    'importing/importer.cpp',
    'importing/json_formats.cpp',
    'importing/text_formats.cpp',
    'labels/fit.cpp',
    'labels/labels.cpp',
    'pictures/jpeg.cpp',
    'pictures/pictures.cpp',
    'views/collection.cpp',
    'views/degrade.cpp',
    'views/scene.cpp',
    'views/views.cpp',
    'words.cpp',
    'write_file.cpp',
    dependencies: data_libraries,
)
data_dep = declare_dependency(include_directories: '.', link_with: data_lib, dependencies: data_libraries)
