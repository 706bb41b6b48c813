"""Keeps the master's corrections as examples, and the recogniser in step with what was learnt from them."""
