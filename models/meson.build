embed = find_program('embed.py')

embedded = {}
foreach function, file : {
    'embeddedCatModel': 'cat.fctf',
    'embeddedDefaultRecipe': 'default.toml',
    'embeddedQuickRecipe': 'quick.toml',
}
    embedded += {
        file: custom_target(input: file, output: '@PLAINNAME@.cpp', command: [embed, function, '@INPUT@', '@OUTPUT@']),
    }
endforeach

install_data('default.toml', 'quick.toml', install_dir: get_option('datadir') / 'fctf')
