"""From a verified definition to NumPy code: stabilise, differentiate, share, print, render."""
