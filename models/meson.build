embed = find_program('embed.py')

embedded = {}
foreach function, file : {
    'embeddedCatModel': 'cat.fctf',
    'embeddedDefaultRecipe': 'default.toml',
    'embeddedQuickRecipe': 'quick.toml',
    'embeddedJointRecipe': 'paper-hb.toml',
    'embeddedPartsRecipe': 'paper-h+b.toml',
}
    embedded += {
        file: custom_target(input: file, output: '@PLAINNAME@.cpp', command: [embed, function, '@INPUT@', '@OUTPUT@']),
    }
endforeach

if wanted['cli'].allowed()
    install_data('default.toml', 'quick.toml', 'paper-hb.toml', 'paper-h+b.toml', install_dir: get_option('datadir') / 'fctf')
endif
