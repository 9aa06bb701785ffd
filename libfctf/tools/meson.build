# What only the command loads. Each folder is an include root, and is given only the runtime and those before it.
subdir('data')
subdir('training')
subdir('video')
subdir('cli')
