"""Answers that are words, or choices to be marked by a key, become numeric codes.

`labels` says what each word stands for, `options` checks `labels=` and `key=`, `deciding` finds
each item's labels, `translating` applies them, `messages` has what is said about them, and
`reading` calls these in order.
"""
