"""From responses and settings to an `Estimate`. `fitting` calls the stages in order."""
