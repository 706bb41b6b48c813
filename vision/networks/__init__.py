"""The trained networks, and what their tensors mean."""
