"""Checks an installation, and names the remedy for each fault.

It must work when the libraries do not. So this process imports none of them, and whatever needs one runs in a child,
where a crash or a hang is one more finding.
"""
