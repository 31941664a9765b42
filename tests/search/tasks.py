"""Tasks for workers. They stand apart from any game, whose module travels without its other functions."""


def digest_in_worker(kernel, position):
    return kernel.searcher.root.hooks.form_keys.of_whole(position)
