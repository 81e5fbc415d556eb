"""Each part's `observe(cli)` runs on a copy of a recorded home, and returns its facts."""

from surface import commands, http, keywords, openapi, output, python, statuses, views, words

PARTS = {
    part.__name__.rpartition(".")[2]: part.observe
    for part in (commands, words, statuses, output, python, keywords, openapi, http, views)
}
