"""The global search, for models whose likelihood has many local maxima."""
