"""How it is printed: one folder for each language, which turns a `module.Module` into text."""
