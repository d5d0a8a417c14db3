"""Functions of an estimate: tables, scores, residuals, fit, reliability, comparison, simulation."""
