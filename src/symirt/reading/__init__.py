"""A file becomes a table: named columns of cells, which know nothing yet of items or models."""
