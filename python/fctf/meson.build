# pip names its own interpreter. The tests use Debian's, which has PyGObject.
needed = get_option('python') ? true : wanted['tests']
interpreter = import('python').find_installation(get_option('python') ? '' : '/usr/bin/python3', pure: false, required: needed, disabler: true)
pybind11_dep = dependency('pybind11', version: '>= 2.10', required: needed, disabler: true, include_type: 'system')

# It holds the library itself, so that it works wherever it is installed.
python_module = interpreter.extension_module(
    '_native',
    'native.cpp',
    dependencies: [api_dep, pybind11_dep, interpreter.dependency(required: needed, disabler: true, include_type: 'system')],
    link_args: '-Wl,--exclude-libs,ALL',
    override_options: ['optimization=1'],
    build_by_default: get_option('python'),
    install: get_option('python'),
    install_tag: 'python-runtime',
    subdir: 'fctf',
)

sources = ['__init__.py', '_native.pyi', '_reports.py', 'py.typed']
if get_option('python')
    interpreter.install_sources(sources, subdir: 'fctf')
endif
# With these beside the module, the build's `python` folder can be imported from.
python_package = [python_module]
foreach source : sources
    python_package += import('fs').copyfile(source)
endforeach
