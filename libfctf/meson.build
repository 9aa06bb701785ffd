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

internals_dep = declare_dependency(
    include_directories: [public_includes, include_directories('src')],
    compile_args: [
        # The kernels shuffle bytes within 16, so their portable form needs Highway's emulated vectors.
        '-DHWY_BROKEN_EMU128=0',
        # They also need to know the vector length when they are compiled.
        '-DHWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)',
        # Highway 1.0.3 would choose NEON only where there is AES, which a Raspberry Pi 3 or 4 lacks.
        host_machine.cpu_family() == 'aarch64' ? '-DHWY_COMPILE_ONLY_STATIC' : [],
    ],
    dependencies: [dependency('libhwy', version: '>= 1.0.3'), dependency('tbb', version: '>= 2021'), dependency('zlib'), dependency('threads')],
)

# The command and the tests link this, to reach what the shared library hides.
detection_lib = static_library(
    'fctf-detection',
    'src/belly/search.cpp',
    'src/c_api/arguments.cpp',
    'src/c_api/functions.cpp',
    'src/channels/channels.cpp',
    'src/compute/products.cpp',
    'src/detect/detector.cpp',
    'src/detect/examination.cpp',
    'src/detect/options.cpp',
    'src/detect/search.cpp',
    'src/detect/suppression.cpp',
    'src/files/read_file.cpp',
    'src/geometry/box.cpp',
    'src/geometry/tilt.cpp',
    'src/head/clusters.cpp',
    'src/head/scan.cpp',
    'src/head/search.cpp',
    'src/head/tile_maps.cpp',
    'src/head/tiles.cpp',
    'src/image/block_sums.cpp',
    'src/image/grey.cpp',
    'src/image/pyramid.cpp',
    'src/image/resample.cpp',
    'src/image/turning.cpp',
    'src/model/format.cpp',
    'src/model/model.cpp',
    'src/network/activation.cpp',
    'src/network/network.cpp',
    'src/network/patch.cpp',
    'src/network/shape.cpp',
    'src/output/draw.cpp',
    'src/output/glyphs.cpp',
    'src/output/json.cpp',
    'src/output/painter.cpp',
    'src/refinement/codebook.cpp',
    'src/refinement/decoys.cpp',
    'src/refinement/hog.cpp',
    'src/refinement/refiner.cpp',
    'src/stream/analyser.cpp',
    'src/stream/frame_search.cpp',
    'src/stream/layout.cpp',
    'src/stream/motion_gate.cpp',
    'src/stream/stream.cpp',
    'src/stream/zone.cpp',
    'src/tracking/track.cpp',
    'src/tracking/tracker.cpp',
    'src/windows/binary_edges.cpp',
    'src/windows/maps.cpp',
    'src/windows/pose_feature.cpp',
    'src/windows/responses.cpp',
    embedded['cat.fctf'],
    dependencies: [internals_dep, json_dep],
    gnu_symbol_visibility: 'inlineshidden',
    pic: true,
    # A subproject gets its parent's build type, and unoptimised kernels are of no use even while debugging.
    override_options: meson.is_subproject() ? ['optimization=3'] : [],
)

libfctf = library(
    'fctf',
    link_whole: detection_lib,
    dependencies: internals_dep,
    link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    link_depends: 'exports.map',
    version: meson.project_version(),
    install: true,
)
fctf_dep = declare_dependency(link_with: libfctf, include_directories: public_includes)
meson.override_dependency('fctf', fctf_dep)
pkgconfig.generate(
    name: 'fctf',
    description: 'Finds the heads and bellies of cats in pictures',
    # Given the library itself, Meson would make its users install the headers of all that it links.
    libraries: get_option('default_library') == 'shared' ? ['-L${libdir}', '-lfctf'] : libfctf,
)

if wanted['cli'].allowed()
    opencv_dep = dependency('opencv4', include_type: 'system')
    training_deps = [
        internals_dep,
        opencv_dep,
        dependency('eigen3', version: '>= 3.4', include_type: 'system'),
        dependency('glib-2.0', include_type: 'system'),
        dependency('libexif', include_type: 'system'),
        dependency('libtiff-4', include_type: 'system'),
        cxx.find_library('tiffxx'),
        dependency('libjpeg', include_type: 'system'),
        dependency('libwebpdemux', include_type: 'system'),
        dependency('spng', include_type: 'system'),
        dependency('stb', include_type: 'system'),
        dependency('pugixml', include_type: 'system'),
        json_dep,
        dependency('tomlplusplus', include_type: 'system'),
        cxx.find_library('csv', has_headers: 'csv.h'),
    ]
    training_lib = static_library(
        'fctf-training',
        'src/boosting/booster.cpp',
        'src/boosting/reservoir.cpp',
        'src/boosting/samples.cpp',
        'src/boosting/splits.cpp',
        'src/dataset/csv.cpp',
        'src/dataset/fit.cpp',
        'src/dataset/labels.cpp',
        'src/dataset/labels_writer.cpp',
        'src/descent/float_network.cpp',
        'src/descent/optimiser.cpp',
        'src/evaluation/html.cpp',
        'src/evaluation/page.cpp',
        'src/evaluation/scoring.cpp',
        'src/files/words.cpp',
        'src/files/write_file.cpp',
        'src/importing/annotation.cpp',
        'src/importing/assembly.cpp',
        'src/importing/coco.cpp',
        'src/importing/formats.cpp',
        'src/importing/importer.cpp',
        'src/importing/labelme.cpp',
        'src/importing/landmarks.cpp',
        'src/importing/report.cpp',
        'src/importing/voc.cpp',
        'src/inspection/descriptions.cpp',
        'src/inspection/figures.cpp',
        'src/pictures/bmp.cpp',
        'src/pictures/codec.cpp',
        'src/pictures/exif.cpp',
        'src/pictures/jpeg.cpp',
        'src/pictures/pictures.cpp',
        'src/pictures/png.cpp',
        'src/pictures/pnm.cpp',
        'src/pictures/tiff.cpp',
        'src/pictures/webp.cpp',
        'src/scenes/collection.cpp',
        'src/scenes/degrade.cpp',
        'src/scenes/scene.cpp',
        'src/scenes/views.cpp',
        'src/svm/problems.cpp',
        'src/svm/solver.cpp',
        'src/training/adapter.cpp',
        'src/training/belly_trainer.cpp',
        'src/training/calibrator.cpp',
        'src/training/checkpoint.cpp',
        'src/training/decoy_miner.cpp',
        'src/training/effort.cpp',
        'src/training/envelope.cpp',
        'src/training/false_heads.cpp',
        'src/training/head_samples.cpp',
        'src/training/head_trainer.cpp',
        'src/training/network_samples.cpp',
        'src/training/network_trainer.cpp',
        'src/training/pose_features.cpp',
        'src/training/recipe.cpp',
        'src/training/slot_kernel.cpp',
        'src/training/svm_trainer.cpp',
        'src/training/trainer.cpp',
        'src/training/virtual_samples.cpp',
        embedded['default.toml'],
        embedded['quick.toml'],
        embedded['paper-hb.toml'],
        embedded['paper-h+b.toml'],
        dependencies: training_deps,
    )
    training_dep = declare_dependency(link_with: [training_lib, detection_lib], dependencies: training_deps)

    fctf_command = executable(
        'fctf',
        'cli/batch.cpp',
        'cli/console.cpp',
        'cli/detect.cpp',
        'cli/eval.cpp',
        'cli/import.cpp',
        'cli/inspect.cpp',
        'cli/main.cpp',
        'cli/models.cpp',
        'cli/outputs.cpp',
        'cli/train.cpp',
        dependencies: [training_dep, json_dep, dependency('CLI11', include_type: 'system')],
        # Nothing here is hot, and CLI11 is slow to optimise.
        override_options: ['optimization=' + (get_option('b_sanitize') == 'none' ? '1' : '0')],
        install: true,
    )

    manual_pages = []
    help2man = find_program('help2man', required: false)
    foreach command, summary : help2man.found() and meson.can_run_host_binaries() ? {
        '': 'find the heads and bellies of cats in pictures',
        'detect': 'find the cats in pictures',
        'eval': 'measure a model on labelled pictures',
        'import': 'make a labels.csv from other annotations',
        'inspect': 'describe a model or a data set',
        'train': 'learn or adapt a model',
    } : {}
        page = '-'.join(('fctf ' + command).split())
        manual_pages += custom_target(
            input: configure_file(input: 'cli/manual.h2m.in', output: page + '.h2m', configuration: {'page': page, 'summary': summary}),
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
