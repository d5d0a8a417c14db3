"""A fit as a reader sees it: in words, tables and plots.

`summary` is the text of `fit.summary()`, and `plots/` is `fit.plot`. `folder` makes the files of
`fit.write`: it runs the checks (`diagnosis`), and `page` lays out the `findings`, the tables, the
`gallery` of plots and the `methods` paragraph. Only `plots/` and `gallery` import matplotlib.
"""
