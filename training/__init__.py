"""Makes the networks in `models`: scenes, rendering, training and export. Run `python -m training`."""
