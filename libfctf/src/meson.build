# Highway turns its emulated vectors off for GCC, whose vectoriser has miscompiled them, MulHigh among others (GCC bugs
# 106322 and 111231). That was on other processors than these two, for which the results are checked.
guard_emulation = cxx.get_id() == 'gcc' and host_machine.cpu_family() not in ['x86_64', 'aarch64']

base_libraries = declare_dependency(
    include_directories: public_includes,
    compile_args: [
        # The kernels shuffle bytes within 16, so their portable form needs Highway's emulated vectors.
        '-DHWY_BROKEN_EMU128=0',
        guard_emulation ? '-fno-tree-vectorize' : [],
        # They also need to know the vector length when they are compiled.
        '-DHWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)',
        # Highway 1.0.3 would choose NEON only where there is AES, which a Raspberry Pi 3 or 4 lacks.
        host_machine.cpu_family() == 'aarch64' ? '-DHWY_COMPILE_ONLY_STATIC' : [],
    ],
    dependencies: [dependency('libhwy', version: '>= 1.0.3'), dependency('tbb', version: '>= 2021'), dependency('zlib'), dependency('threads')],
)

runtime_options = {
    'gnu_symbol_visibility': 'inlineshidden',
    'pic': true,
    # A subproject gets its parent's build type, and unoptimised kernels are of no use even while debugging.
    'override_options': meson.is_subproject() ? ['optimization=3'] : [],
}

# What an application loads. Each folder is an include root, and is given only those before it.
subdir('base')
subdir('features')
subdir('levels')
subdir('detector')
subdir('stream')
subdir('api')
