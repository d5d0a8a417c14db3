"""The mathematics, a file per topic: definitions, solutions and claims."""
