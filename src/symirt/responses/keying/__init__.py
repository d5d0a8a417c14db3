"""Which items are reversed.

`reversing` applies the options. It asks `directions` what the data say, which uses the model in
`one_factor` where many answers are missing.
"""
