"""Which columns are items, and whose answers each row holds.

Read `columns`, which chooses the items, and `long`, which makes a long table wide. Then `persons`
and `diary` put the rows in order, and `assembly` joins them to the answers. `matching` finds a
fit's items in new data, and `forms` says which items are linked by the persons who answered them.
"""
