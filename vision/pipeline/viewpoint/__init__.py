"""Estimates the camera from the picture alone, and notices when a calibration no longer fits."""
