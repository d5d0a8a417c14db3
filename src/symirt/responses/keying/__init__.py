"""Which items are reversed.

`reversing` applies the options, and asks `directions` what the data say. Where many answers are
missing, that is judged from a sample of them (`answers`), by the model in `one_factor` and, in an
adaptive test, by who was given which items (`adaptive`).
"""
