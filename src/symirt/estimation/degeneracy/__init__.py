"""The ways in which a likelihood can lack a proper maximum, and how each is recognised.

`boundary`   A trait's SD runs to 0. The trait is held flat, and the fit converges.
`group_sds`  One group's SD runs to 0. The group shares the common SD.
`ridges`     Some parameters trade off exactly. That is a fault.
`spikes`     A slider's density shrinks onto a few answers. Another solution is sought.
"""
